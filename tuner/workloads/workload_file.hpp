// Workload files: see docs/formats.md.
#pragma once

#include <filesystem>
#include <iosfwd>

#include "tuner/workloads/workload_spelling.hpp"

namespace fftune {

// Tells the format by content. Errors name the file, the line and the cause. One note on `log` names all
// that was passed over.
void read_workload_file(const std::filesystem::path& path, WorkloadList& list, std::ostream& log);

}  // namespace fftune
