// Seeded filters, windows and layouts, on a grid that the caller has drawn.
#pragma once

#include <random>

#include "runtime/model/workload.hpp"

namespace fftune {

inline int64_t draw_between(int64_t least, int64_t most, std::mt19937_64& random) {
  return least + static_cast<int64_t>(random() % (most - least + 1));
}

// Keeps the precision, shape, batch and placement, and whether the data is real.
inline Workload random_filter(Workload workload, std::mt19937_64& random) {
  workload.kind = workload.real() ? Kind::filter : Kind::cfilter;
  workload.real_factors = random() % 2 == 0;
  if (random() % 3 != 0) {
    workload.from = workload.data_extents();
    for (int64_t& length : workload.from)
      length = random() % 4 == 0 ? length : draw_between(1, length, random);
  }
  return checked(workload);
}

// An r2r or a filter with at least one wall, of the given types. Keeps the precision, shape, batch and
// placement. random_window() takes the result, and random_layout() takes an r2r.
inline Workload random_walls(Workload workload, std::mt19937_64& random,
                             const std::vector<int>& types = {1, 2, 3, 4}) {
  const bool filters = random() % 2 == 0;
  const int64_t first = 3 - std::ssize(workload.shape());
  const int64_t surely = draw_between(first, 2, random);
  for (int64_t a = 0; a < 3; ++a) {
    Basis& basis = workload.basis[a];
    basis = static_cast<Basis>(types[random() % types.size()] + random() % 2 * 4);
    if (basis == Basis::dct1 && workload.grid()[a] == 1) basis = Basis::dst1;
    if (filters && a != surely && random() % 2 == 0) basis = Basis::fft;
    if (a < first) basis = Basis::none;
  }
  workload.kind = filters ? Kind::filter : Kind::r2r;
  workload.real_factors = filters && (workload.real_modes() || random() % 2 == 0);
  return checked(workload);
}

// With -keep, -from or both, or a real transform's -adjoint. A transform is then out of place.
inline Workload random_window(Workload workload, std::mt19937_64& random) {
  const auto shrunk = [&](std::array<int64_t, 3> extents) {
    for (int64_t& length : extents) {
      const int64_t most = random() % 2 == 0 ? length : (length + 3) / 4;
      if (random() % 5 != 0) length = draw_between(1, most, random);
    }
    return extents;
  };
  const int64_t parts = draw_between(0, 7, random);
  if (parts < 6) workload.keep = shrunk(workload.mode_extents());
  if (parts == 4 || parts == 5 || parts == 6) workload.from = shrunk(workload.data_extents());
  if (!workload.is_filter()) {
    workload.inplace = false;
    workload.adjoint = workload.real() && !workload.walled() && (parts == 7 || random() % 4 == 0);
  }
  return checked(workload);
}

// Keeps all else. Each side has gaps after its rows, is a window, has interleaved items, or is several of
// these. An input's items may overlap. A small grid can come out dense.
inline Workload random_layout(Workload workload, std::mt19937_64& random) {
  const auto slack = [&] { return draw_between(0, 1, random) * draw_between(1, 4, random); };
  const auto draw = [&](int64_t row, bool unit_steps) -> Strides {
    const bool interleaved = !unit_steps && random() % 3 == 0;
    const int64_t x = interleaved ? workload.batch + slack() : unit_steps ? 1 : 1 + slack() / 3;
    const int64_t y = x * (row + slack());
    const int64_t z = y * (workload.ny + slack());
    return {interleaved ? 1 : z * workload.nz + slack(), z, y, x};
  };
  const bool same_rows = workload.inplace && workload.real() && !workload.walled();
  const Strides spectrum = draw(workload.nf(), same_rows);
  const Strides signal = same_rows          ? Strides{2 * spectrum[0], 2 * spectrum[1], 2 * spectrum[2], 1}
                         : workload.inplace ? spectrum
                                            : draw(workload.nx, false);
  workload.in_strides = workload.inverse() ? spectrum : signal;
  workload.out_strides = workload.inverse() ? signal : spectrum;
  if (!workload.inplace && random() % 8 == 0)
    workload.in_strides[0] = draw_between(1, workload.in_strides[0], random);
  return checked(workload);
}

// A plain workload of rank 1 to 3, with no length above `longest`.
inline Workload random_transform(int64_t longest, std::mt19937_64& random) {
  const int64_t rank = draw_between(1, 3, random);
  const auto length = [&](int64_t axis) { return axis > rank ? 1 : draw_between(1, longest, random); };
  return {static_cast<Kind>(random() % 4),
          static_cast<Precision>(random() % 2),
          length(3),
          length(2),
          length(1),
          draw_between(1, 5, random),
          random() % 4 == 0};
}

}  // namespace fftune
