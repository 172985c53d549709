// A filter as separate steps, which is how cuFFT must compute it.
#pragma once

#include "runtime/model/workload.hpp"

namespace fftune {

// One of its two transforms: of the whole grid, and out of place.
inline Workload transform_of(const Workload& filter, bool inverse) {
  const Kind kind = filter.real() ? (inverse ? Kind::c2r : Kind::r2c) : (inverse ? Kind::ic2c : Kind::c2c);
  return {kind, filter.precision, filter.nz, filter.ny, filter.nx, filter.batch};
}

// Where its data lies in a grid whose rows are `pitch` scalars apart.
inline Rows corner_of(const Workload& filter, int64_t pitch) {
  const auto [nz, ny, nx] = filter.data_extents();
  return {.count = filter.input().count,
          .used = filter.input().used,
          .pitch = pitch,
          .width = 1,
          .step = 1,
          .ny = ny,
          .nz = nz,
          .plane_pitch = filter.ny * pitch,
          .item_pitch = filter.nz * filter.ny * pitch};
}

}  // namespace fftune
