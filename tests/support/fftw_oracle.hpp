// The contract's result, from FFTW's complex, cosine and sine transforms alone, so that it shares no trick
// with the fallback.
#pragma once

#include <fftw3.h>

#include <complex>
#include <vector>

#include "runtime/model/workload.hpp"

namespace fftune {

// Of each line of a grid along one axis: by FFTW's complex transform, or its r2r on both parts.
inline void transform_axis_with_fftw(std::vector<std::complex<double>>& grid, const Workload& workload,
                                     int axis, bool back) {
  constexpr std::array kKinds{FFTW_REDFT00, FFTW_REDFT10, FFTW_REDFT01, FFTW_REDFT11,
                              FFTW_RODFT00, FFTW_RODFT10, FFTW_RODFT01, FFTW_RODFT11};
  const Basis basis = back ? inverse_of(workload.basis[axis]) : workload.basis[axis];
  const int n = static_cast<int>(workload.grid()[axis]);
  const int step = static_cast<int>((is_wall(basis) ? 2 : 1) * (axis < 2 ? workload.nx : 1) *
                                    (axis < 1 ? workload.ny : 1));
  const int slabs = static_cast<int>((axis > 0 ? workload.nz : 1) * (axis > 1 ? workload.ny : 1));
  const fftw_iodim line{n, step, step};
  const std::array<fftw_iodim, 2> lines{{{slabs, n * step, n * step}, {step, 1, 1}}};
  auto* data = reinterpret_cast<fftw_complex*>(grid.data());
  fftw_plan plan = is_wall(basis) ? fftw_plan_guru_r2r(1, &line, 2, lines.data(), *data, *data,
                                                       &kKinds.at(static_cast<int>(basis) - 1), FFTW_ESTIMATE)
                                  : fftw_plan_guru_dft(1, &line, 2, lines.data(), data, data,
                                                       back ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_ESTIMATE);
  fftw_execute(plan);
  fftw_destroy_plan(plan);
}

// The vectors hold the scalars of whole buffers. The output's padding and gaps are zero.
inline std::vector<double> transform_with_fftw(const Workload& workload, const std::vector<double>& input,
                                               const std::vector<double>& factors = {}) {
  const int64_t ny = workload.ny;
  const int64_t nx = workload.nx;
  std::vector<std::complex<double>> grid(workload.points());
  const int halved = workload.halved_axis();
  const auto transform = [&](bool back) {
    for (const int axis : {0, 1, 2}) {
      if (workload.grid()[axis] > 1 || is_wall(workload.basis[axis]))
        transform_axis_with_fftw(grid, workload, axis, back);
    }
  };
  // Calls visit(place in the grid, place in the buffer) over one side of an item. Of m modes, the second
  // half are the last of their axis, unless that is halved or has walls.
  const auto walk = [&](const Strides& strides, int64_t item, bool spectral, const auto& visit) {
    const auto [depth, height, width] = spectral ? workload.mode_extents() : workload.data_extents();
    const auto index = [&](int64_t i, int64_t m, int axis) {
      const bool full = workload.basis[axis] == Basis::fft && axis != halved;
      return spectral && full && 2 * i >= m ? i - m + workload.grid()[axis] : i;
    };
    for (int64_t z = 0; z < depth; ++z) {
      for (int64_t y = 0; y < height; ++y) {
        for (int64_t x = 0; x < width; ++x) {
          const int64_t row = index(z, depth, 0) * ny + index(y, height, 1);
          visit(row * nx + index(x, width, 2),
                item * strides[0] + z * strides[1] + y * strides[2] + x * strides[3]);
        }
      }
    }
  };
  const auto has_mirror = [&](int64_t i) {
    if (halved < 0) return false;
    const int64_t k = std::array{i / nx / ny, i / nx % ny, i % nx}.at(halved);
    return k > 0 && 2 * k < workload.grid().at(halved);
  };
  const bool real_in = workload.real() && (workload.kind != Kind::c2r || workload.real_modes());
  const bool real_out = workload.real() && (workload.kind != Kind::r2c || workload.real_modes());
  std::vector<double> output(workload.bytes(workload.output()) / scalar_bytes(workload.precision));
  for (int64_t item = 0; item < workload.batch; ++item) {
    grid.assign(grid.size(), 0);
    walk(workload.input_strides(), item, workload.inverse(), [&](int64_t i, int64_t at) {
      grid[i] = real_in ? input.at(at) : std::complex(input.at(2 * at), input.at(2 * at + 1));
    });
    if (!workload.inverse()) transform(false);
    if (workload.is_filter()) {
      const std::vector<std::complex<double>> whole = grid;
      grid.assign(grid.size(), 0);
      walk(workload.operands()[kFactors].strides, item, true, [&](int64_t i, int64_t k) {
        grid[i] = whole[i] * (workload.real_factors ? factors.at(k)
                                                    : std::complex(factors.at(2 * k), factors.at(2 * k + 1)));
      });
    }
    // c2r is the real part of the inverse of a half spectrum whose mirrored columns count twice. In the
    // adjoints, that weight changes sides.
    for (int64_t i = 0; i < workload.points(); ++i) {
      if (real_out != workload.adjoint && has_mirror(i)) grid[i] *= 2;
    }
    if (workload.inverse() || workload.is_filter()) transform(true);
    walk(workload.output_strides(), item, !workload.inverse() && !workload.is_filter(),
         [&](int64_t i, int64_t at) {
           output.at(real_out ? at : 2 * at) = grid[i].real();
           if (!real_out) output.at(2 * at + 1) = grid[i].imag();
         });
  }
  return output;
}

}  // namespace fftune
