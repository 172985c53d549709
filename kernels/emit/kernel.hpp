// The stage engine: turns a pass and its schedule into a kernel.
#pragma once

#include <string>

#include "kernels/device_limits.hpp"
#include "kernels/families/pass.hpp"
#include "kernels/schedule/schedule.hpp"

namespace fftune {

struct Kernel {
  std::string source;
  Step step;  // without its code
};

// Unless `aligned`, the kernel takes pointers of scalar alignment. Throws FFTUNE_ERROR_ARGUMENT if the
// schedule does not suit the pass or exceeds the limits.
Kernel emit_kernel(const Pass& pass, Schedule schedule, const DeviceLimits& limits, bool aligned);

}  // namespace fftune
