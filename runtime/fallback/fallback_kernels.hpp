#pragma once

#include "runtime/model/workload.hpp"

namespace fftune {

// CUDA loads kernels lazily, which may allocate. This does it ahead of the first launch.
void load_fallback_kernels(Precision precision);

// Replaces the kx = 0 and Nyquist planes of a half spectrum by their Hermitian parts. That is what dropping
// their imaginary parts after the outer inverse transforms amounts to.
void project_hermitian(const Workload& workload, void* spectrum, CUstream_st* stream);

// The same, while the spectrum is scaled and copied. `to` is aligned to 16 bytes, and has room up to the
// next 16.
void stage_spectrum(const Workload& workload, const void* from, void* to, double scale, CUstream_st* stream);

// Scales rows and gives them another pitch. `from` and `to` may be the same buffer, with the same pitch.
void copy_rows(Precision precision, const void* from, const Rows& rows, void* to, int64_t to_pitch,
               double scale, CUstream_st* stream);

}  // namespace fftune
