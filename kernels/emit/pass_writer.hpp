// The stage engine: turns a pass and its schedule into the statements of one block.
#pragma once

#include <string>

#include "kernels/device_limits.hpp"
#include "kernels/families/pass.hpp"
#include "kernels/schedule/schedule.hpp"

namespace fftune {

struct PassCode {
  std::string prelude;  // its cache hints, and the headers that it needs
  std::string body;     // uses the parameters of a kernel of one pass
  std::string constants;
  int shared_bytes = 0;
};

// `block` is an expression for the block's number within the pass. Throws FFTUNE_ERROR_ARGUMENT if the
// schedule does not suit the pass or exceeds the limits.
PassCode write_pass(const Pass& pass, const Schedule& schedule, const DeviceLimits& limits,
                    const std::string& block, bool waits = true);

}  // namespace fftune
