// Workload files: see docs/formats.md.
#pragma once

#include <filesystem>

#include "tuner/workloads/workload_spelling.hpp"

namespace fftune {

// Tells the format by content. Errors name the file, the line and the cause.
void read_workload_file(const std::filesystem::path& path, WorkloadList& list);

}  // namespace fftune
