#pragma once

#include "harness/machine/gpu_monitor.hpp"
#include "probe/timing/timing.hpp"

namespace fftune {

// time_subjects(), taken again while the GPU is throttled or the samples drift.
Timings time_steadily(const GpuMonitor& monitor, const Workload& workload, std::span<const Subject> subjects,
                      Protocol protocol, int samples);

}  // namespace fftune
