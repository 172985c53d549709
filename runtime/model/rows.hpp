// Where the scalars of a buffer lie.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define FFTUNE_ANYWHERE __host__ __device__
#else
#define FFTUNE_ANYWHERE
#endif

namespace fftune {

// A buffer as rows of scalars. Only `used` of each row's `pitch` scalars hold data.
struct Rows {
  int64_t count = 0;
  int64_t used = 0;
  int64_t pitch = 0;

  // The rest is set only for a workload with strides. A row's values have `width` scalars and lie `step`
  // scalars apart. An item of the batch has `fields` grids, of `nz` planes of `ny` rows.
  int64_t width = 0, step = 0;
  int64_t ny = 0, nz = 0;
  int64_t plane_pitch = 0, item_pitch = 0;
  int64_t fields = 1, field_pitch = 0;

  FFTUNE_ANYWHERE bool strided() const { return width != 0; }
  FFTUNE_ANYWHERE int64_t scalars() const { return count * used; }

  // Where the index'th scalar of data lies.
  FFTUNE_ANYWHERE int64_t offset(int64_t index) const {
    if (!strided()) return used == pitch ? index : index / used * pitch + index % used;
    const int64_t row = index / used;
    const int64_t plane = row / ny;
    const int64_t x = index % used;
    const int64_t grid = plane / nz;
    return grid / fields * item_pitch + grid % fields * field_pitch + plane % nz * plane_pitch +
           row % ny * pitch + x / width * step + x % width;
  }
};

}  // namespace fftune
