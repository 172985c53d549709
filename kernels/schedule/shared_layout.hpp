// Where a tile lives in shared memory between stages. Each stage writes the cells that it read.
#pragma once

#include <vector>

#include "kernels/schedule/tiling.hpp"

namespace fftune {

// What one wavefront costs in another block's shared memory.
constexpr int kRemoteWavefronts = 4;

struct SharedLayout {
  std::vector<int> strides;       // per digit, in cells
  int64_t cells = 0;              // with padding; none for a single stage
  std::vector<double> conflicts;  // per stage: wavefronts over their minimum
};

// Chooses the order of digits, their padding and the lane order of the inner stages by simulating bank
// conflicts. Pads only as far as `max_cells` allows.
SharedLayout lay_out(Tiling& tiling, int cell_bytes, int64_t max_cells);

// Whether each cell that stage `first` writes is read in the next stage by the same warp.
bool exchange_stays_in_warp(const Tiling& tiling, const Schedule& schedule, size_t first);

}  // namespace fftune
