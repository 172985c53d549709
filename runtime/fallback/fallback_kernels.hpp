#pragma once

#include "runtime/model/workload.hpp"

namespace fftune {

// CUDA loads kernels lazily, which may allocate. This does it ahead of the first launch.
void load_fallback_kernels(Precision precision);

// Replaces the kx = 0 and Nyquist planes of a half spectrum by their Hermitian parts. That is what dropping
// their imaginary parts after the outer inverse transforms amounts to.
void project_hermitian(const Workload& workload, void* spectrum, CUstream_st* stream);

// `from` and `to` may be the same buffer.
void scale_output(const Workload& workload, const void* from, void* to, double scale, CUstream_st* stream);

}  // namespace fftune
