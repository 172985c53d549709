// While a block computes, DRAM can fetch a later block's tile into L2.
#pragma once

#include <string>

#include "kernels/schedule/tiling.hpp"

namespace fftune {

// Statements that prefetch for the block `schedule.ahead` places on.
std::string write_prefetch(const Pass& pass, const Schedule& schedule, const Tiling& tiling,
                           const std::string& block);

}  // namespace fftune
