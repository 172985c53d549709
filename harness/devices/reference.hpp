#pragma once

#include "runtime/fallback/unfused.hpp"

namespace fftune {

// The workload by KISS FFT and plain loops, each line in long double. Its operands are dense arrays of Real
// that do not overlap, whatever its precision and layout. With hooks, Real must be its precision.
template <class Real>
std::unique_ptr<Executor> host_reference(Workload workload, double scale = 1, const Program& pointwise = {});

// What it is made of in f64.
std::shared_ptr<const Parts> host_parts();

}  // namespace fftune
