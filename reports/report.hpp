#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>

#include "reports/analysis/summary.hpp"

namespace fftune {

struct ReportOptions {
  std::filesystem::path db;
  // "text", "markdown", "csv", "json" or "html". If empty, what the output's extension says, or else text.
  std::string format;
  std::optional<std::filesystem::path> compare;  // the database that `db` is judged against
  bool fail_on_regression = false;
  std::optional<std::filesystem::path> output;  // written atomically, in place of the stream
  reports::StaleTest is_stale = [](const Entry&) { return false; };
};

// Returns the exit code: 1 for a regression where the options ask for that, else 0.
int run_report(const ReportOptions& options, std::ostream& out);

}  // namespace fftune
