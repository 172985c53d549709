// What a workload's operands hold while it is checked or timed.
#pragma once

#include "probe/checks/elementwise.hpp"

namespace fftune {

// Where hooks take roots or logarithms, or divide, their real operands must be `positive`.
Noise noise_for(const Workload& workload, const Operand& operand, uint64_t seed, bool positive);

// For an operand on the host. It is positive, has few digits, and is the same in every precision.
void* sample_scalar(const Operand& operand);

// 1 without hooks. With them it keeps the result near 1, as code that is not linear expects.
double usual_scale(const Workload& workload);

}  // namespace fftune
