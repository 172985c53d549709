#pragma once

#include "runtime/model/workload.hpp"

namespace fftune {

// CUDA loads kernels lazily, which may allocate. This does it ahead of the first launch.
void load_fallback_kernels(Precision precision);

// Replaces the kx = 0 and Nyquist planes of the input of a c2r by their Hermitian parts. That is what
// dropping their imaginary parts after the outer inverse transforms amounts to.
void project_hermitian(const Workload& workload, void* spectrum, CUstream_st* stream);

// The same, while the spectrum is scaled and copied to a dense array. `to` is aligned to 16 bytes, and has
// room up to the next 16.
void stage_spectrum(const Workload& workload, const void* from, void* to, double scale, CUstream_st* stream);

// Scales the values of a buffer and gives them another layout, or the same one in place. Padding may be
// written where neither is strided; gaps are not.
void copy_rows(Precision precision, const void* from, const Rows& from_rows, void* to, const Rows& to_rows,
               double scale, CUstream_st* stream);

// Multiplies each item of a filter's spectrum, which has complex alignment, by the scale and the factors.
void multiply_spectrum(const Workload& filter, void* spectrum, const void* factors, double scale,
                       CUstream_st* stream);

}  // namespace fftune
