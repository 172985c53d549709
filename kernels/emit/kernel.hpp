// Wraps the code of passes into a kernel and its launch.
#pragma once

#include <string>

#include "kernels/device_limits.hpp"
#include "kernels/emit/hook_text.hpp"
#include "kernels/families/pass.hpp"
#include "kernels/schedule/schedule.hpp"

namespace fftune {

struct Kernel {
  std::string source;
  Step step;  // without its code
};

// The first lines of a kernel's source; and the two things that its parameters give.
std::string settings(Precision precision, bool aligned);
std::string declared(const Parameters& parameters);
std::vector<Argument> arguments_of(const Parameters& parameters);

// Unless `aligned`, the kernel takes pointers of scalar alignment. Throws FFTUNE_ERROR_ARGUMENT if the
// schedule does not suit the pass or exceeds the limits.
Kernel emit_kernel(const Pass& pass, Schedule schedule, const DeviceLimits& limits, bool aligned);

// One kernel for all passes, which a block chooses between by its number. It has the most threads and the
// fewest blocks of any schedule, and the first one's launch.
Kernel emit_chunked_kernel(const std::vector<Pass>& passes, std::vector<Schedule> schedules,
                           const DeviceLimits& limits, bool aligned);

}  // namespace fftune
