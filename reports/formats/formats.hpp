#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/analysis/comparison.hpp"
#include "reports/analysis/summary.hpp"

namespace fftune::reports {

// All that a report says, before it is given a form.
struct Findings {
  std::string database;  // its path
  std::vector<GpuSummary> gpus;
  std::optional<std::vector<Comparison>> comparisons;  // if one was asked for
};

// For people.
std::string to_text(const Findings& findings);
std::string to_markdown(const Findings& findings);
std::string to_html(const Findings& findings);

// For programs: see docs/reference/formats.md.
std::string to_csv(const Findings& findings);
std::string to_json(const Findings& findings);

}  // namespace fftune::reports
