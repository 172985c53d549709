// The contract's result, from FFTW's complex transform alone, so that it shares no trick with the fallback.
#pragma once

#include <fftw3.h>

#include <complex>
#include <vector>

#include "runtime/model/workload.hpp"

namespace fftune {

// The vectors hold the scalars of whole buffers. The output's padding and gaps are zero.
inline std::vector<double> transform_with_fftw(const Workload& workload, const std::vector<double>& input,
                                               const std::vector<double>& factors = {}) {
  const int64_t ny = workload.ny;
  const int64_t nx = workload.nx;
  const int64_t nf = workload.nf();
  std::vector<std::complex<double>> grid(workload.points());
  const auto transform = [&](int sign) {
    auto* data = reinterpret_cast<fftw_complex*>(grid.data());
    fftw_plan plan = fftw_plan_dft_3d(workload.nz, ny, nx, data, data, sign, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
  };
  // Calls visit(value of the grid, where its scalars lie) over one side of an item.
  const auto walk = [&](const Strides& strides, int64_t item, bool spectral, const auto& visit) {
    const auto [depth, height, width] = workload.data_extents();
    for (int64_t z = 0; z < depth; ++z) {
      for (int64_t y = 0; y < height; ++y) {
        for (int64_t x = 0; x < (spectral ? nf : width); ++x) {
          visit(grid[(z * ny + y) * nx + x],
                item * strides[0] + z * strides[1] + y * strides[2] + x * strides[3]);
        }
      }
    }
  };
  const bool real_in = workload.real() && workload.kind != Kind::c2r;
  const bool real_out = workload.real() && workload.kind != Kind::r2c;
  std::vector<double> output(workload.bytes(workload.output()) / scalar_bytes(workload.precision));
  for (int64_t item = 0; item < workload.batch; ++item) {
    grid.assign(grid.size(), 0);
    walk(workload.input_strides(), item, workload.inverse(), [&](std::complex<double>& value, int64_t at) {
      value = real_in ? input.at(at) : std::complex(input.at(2 * at), input.at(2 * at + 1));
    });
    if (!workload.inverse()) transform(FFTW_FORWARD);
    for (int64_t i = 0; i < workload.points(); ++i) {
      const int64_t x = i % nx;
      const int64_t k = i / nx * nf + x;
      if (workload.is_filter() && x < nf) {
        grid[i] *=
            workload.real_factors ? factors.at(k) : std::complex(factors.at(2 * k), factors.at(2 * k + 1));
      }
      // c2r is the real part of the inverse of a half spectrum whose mirrored columns count twice.
      if (real_out) grid[i] *= x >= nf ? 0 : x > 0 && 2 * x < nx ? 2 : 1;
    }
    if (workload.inverse() || workload.is_filter()) transform(FFTW_BACKWARD);
    walk(workload.output_strides(), item, workload.kind == Kind::r2c,
         [&](std::complex<double> value, int64_t at) {
           output.at(real_out ? at : 2 * at) = value.real();
           if (!real_out) output.at(2 * at + 1) = value.imag();
         });
  }
  return output;
}

}  // namespace fftune
