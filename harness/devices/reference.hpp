#pragma once

#include "runtime/model/workload.hpp"

namespace fftune {

// The workload's transform by KISS FFT, each line in long double, on dense buffers that do not overlap.
// For double and long double. Only a filter reads `factors`.
template <class Real>
void reference_transform(const Workload& workload, const Real* in, Real* out, const Real* factors = nullptr);

}  // namespace fftune
