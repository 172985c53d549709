#pragma once

#include <string>
#include <vector>

#include "runtime/model/workload.hpp"

namespace fftune {

// Expands workload names, bare shapes, suite names and files (see docs/formats.md), in order and without
// repeats. No arguments means the standard suite.
std::vector<Workload> resolve_workloads(const std::vector<std::string>& arguments);

}  // namespace fftune
