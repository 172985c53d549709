// The schedules worth trying for a pass, by rule from its shape and the device's limits.
#pragma once

#include <vector>

#include "kernels/device_limits.hpp"
#include "kernels/families/pass.hpp"
#include "kernels/schedule/schedule.hpp"

namespace fftune {

struct Candidate {
  Schedule schedule;
  double cycles = 0;  // predicted
};

// At most `count`, best predicted first, with near twins held back. None if the pass cannot fit. The passes
// of a chunked recipe share one number of threads.
std::vector<Candidate> ranked_candidates(const Pass& pass, int64_t batch, const DeviceLimits& limits,
                                         size_t count, int chunked_threads = 0);

// Schedules with one other cache hint.
std::vector<Schedule> hint_neighbours(const Pass& pass, const Schedule& schedule);

// Schedules one step away that need another kernel.
std::vector<Schedule> kernel_neighbours(const Pass& pass, int64_t batch, const Schedule& schedule,
                                        const DeviceLimits& limits);

// Schedules that launch the same passes another way.
std::vector<Schedule> launch_neighbours(const Pass& pass, const Schedule& schedule,
                                        const DeviceLimits& limits);

}  // namespace fftune
