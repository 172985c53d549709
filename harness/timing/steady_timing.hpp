#pragma once

#include "harness/timing/steady.hpp"
#include "probe/timing/timing.hpp"

namespace fftune {

struct WatchedTimings : Timings {
  Doubt doubt = Doubt::none;
};

// time_subjects(), taken again while the GPU is throttled or the samples drift. A run that is `marked`
// already needs no watch for doubts.
WatchedTimings time_steadily(const GpuMonitor& monitor, const Workload& workload,
                             std::span<const Subject> subjects, Protocol protocol, int samples, bool marked);

}  // namespace fftune
