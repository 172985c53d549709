// What a schedule takes of an SM.
#pragma once

#include "kernels/device_limits.hpp"
#include "kernels/schedule/tiling.hpp"

namespace fftune {

// The cells that one block may have while `schedule.blocks` of them share an SM.
int64_t room_for_cells(const Pass& pass, const Schedule& schedule, const DeviceLimits& limits);

// Of one block, whose layout between stages has `layout_cells`.
int64_t shared_bytes(const Pass& pass, const Schedule& schedule, int64_t layout_cells);

// The percentage of an SM's shared memory that `schedule.blocks` blocks take.
int least_carveout(const Pass& pass, const Schedule& schedule, const DeviceLimits& limits);

// An estimate of the registers that a thread needs if it is not to spill.
int registers_needed(const Pass& pass, const Schedule& schedule, const Tiling& tiling);
int registers_allowed(const Schedule& schedule, const DeviceLimits& limits);

// Whether `schedule.blocks` blocks fit on an SM, registers aside, and the device has what they use.
bool fits(const Pass& pass, const Schedule& schedule, const Tiling& tiling, const DeviceLimits& limits);

}  // namespace fftune
