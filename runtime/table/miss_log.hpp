#pragma once

#include "runtime/model/workload.hpp"

namespace fftune {

// Appends the workload's line to $FFTUNE_LOG_MISSES, once per process. Returns false if that failed.
bool log_miss(const Workload& workload);

}  // namespace fftune
