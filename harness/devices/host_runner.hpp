#pragma once

#include <memory>

#include "runtime/model/executor.hpp"

namespace fftune {

// Runs a program whose code was compiled for the host, on the calling thread and at once. It checks
// arithmetic and indexing, and says nothing of speed.
std::unique_ptr<Executor> load_on_host(const Program& program, const Workload& workload, double scale);

}  // namespace fftune
