// The contract's result, from FFTW's complex transform alone, so that it shares no trick with the fallback.
#pragma once

#include <fftw3.h>

#include <complex>
#include <vector>

#include "runtime/model/workload.hpp"

namespace fftune {

// Both vectors hold the scalars of a buffer, padding included.
inline std::vector<double> transform_with_fftw(const Workload& workload, const std::vector<double>& input) {
  const Rows from = workload.input();
  const Rows to = workload.output();
  std::vector<std::complex<double>> grid(from.count * workload.nx);
  for (int64_t row = 0; row < from.count; ++row) {
    const double* values = &input[row * from.pitch];
    for (int64_t x = 0; x < (workload.kind == Kind::c2r ? workload.nf() : workload.nx); ++x) {
      // c2r is the real part of the inverse of a half spectrum whose mirrored columns count twice.
      const double weight = workload.kind == Kind::c2r && x > 0 && 2 * x < workload.nx ? 2 : 1;
      grid[row * workload.nx + x] =
          workload.kind == Kind::r2c ? values[x] : weight * std::complex(values[2 * x], values[2 * x + 1]);
    }
  }
  for (int64_t item = 0; item < workload.batch; ++item) {
    auto* data = reinterpret_cast<fftw_complex*>(&grid[item * workload.points()]);
    fftw_plan plan = fftw_plan_dft_3d(workload.nz, workload.ny, workload.nx, data, data,
                                      workload.inverse() ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
  }
  std::vector<double> output(to.count * to.pitch);
  for (int64_t row = 0; row < to.count; ++row) {
    const auto* scalars = reinterpret_cast<const double*>(&grid[row * workload.nx]);
    for (int64_t i = 0; i < to.used; ++i) {
      output[row * to.pitch + i] = scalars[workload.kind == Kind::c2r ? 2 * i : i];
    }
  }
  return output;
}

}  // namespace fftune
