#pragma once

#include <iostream>
#include <string>
#include <vector>

#include "runtime/model/workload.hpp"

namespace fftune {

// Separated by commas, for help and messages.
std::string suite_names();

// Expands workload names, bare shapes, suite names and files (see docs/reference/formats.md), in order and
// without repeats. No arguments means the standard suite. What a file holds besides workloads is named on
// `log`.
std::vector<Workload> resolve_workloads(const std::vector<std::string>& arguments,
                                        std::ostream& log = std::cerr);

}  // namespace fftune
