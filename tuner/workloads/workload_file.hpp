// Workload files: see docs/reference/formats.md.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>

#include "runtime/model/workload.hpp"

namespace fftune {

// Takes each workload as it is read, and may refuse it.
using WorkloadSink = std::function<void(const Workload&)>;

// Tells the format by content. Errors name the file, the line and the cause. One note on `log` names all
// that was passed over.
void read_workload_file(const std::filesystem::path& path, const WorkloadSink& sink, std::ostream& log);

}  // namespace fftune
