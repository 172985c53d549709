// What a report's page tells a reader who has no manual at hand.
#pragma once

#include "reports/document/document.hpp"

namespace fftune::reports {

// In quotes, unless a shell would take it as it is.
std::string shell_word(const std::string& text);

// How to put the plans to use. Nothing if the database has none that were tuned on this GPU.
std::vector<Block> usage(const GpuSummary& summary, const std::string& database);

// The protocols and baselines that the means name.
std::vector<Block> definitions(const GpuSummary& summary);

}  // namespace fftune::reports
