#pragma once

#include "planner/markers.hpp"
#include "planner/workbench.hpp"

namespace fftune {

// The items of a batch that are checked and timed: enough to overflow L2 twice, where the batch does.
Workload part_to_try(const Workload& workload, const GpuModel& gpu);

// Searches briefly, checks the finalists and races them against cuFFT. The entry has no program where cuFFT
// won. Throws the reason where no race could be held.
Entry plan_on_demand(const Workload& workload, Workbench& bench, const Markers& markers);

}  // namespace fftune
