// One pass for each axis. Its tiles are the smallest, so it fits where the other families do not.
#include "kernels/families/families.hpp"

namespace fftune {

std::vector<Decomposition> per_axis(const Workload& workload, const DeviceLimits& /*limits*/) {
  const Forward grid(workload);
  if (grid.nz * grid.ny == 1) return {};
  const Port& middle = grid.spectrum_is_writable ? grid.spectrum : grid.workspace;
  const auto strided = [&](char name, int64_t lines, int length, int64_t columns) {
    return Pass{.source = middle,
                .sink = middle,
                .loops = {{lines, length * columns, length * columns}, {columns, 1, 1}},
                .axes = {{name, length, columns, columns}}};
  };
  std::vector<Pass> passes{grid.rows(middle)};
  if (grid.ny > 1) passes.push_back(strided('y', grid.nz, grid.ny, grid.nf));
  if (grid.nz > 1) passes.push_back(strided('z', 1, grid.nz, grid.ny * grid.nf));
  passes.back().sink = grid.spectrum;
  return {{.passes = passes,
           .workspace_per_item = grid.spectrum_is_writable ? 0 : grid.spectrum_bytes,
           .can_be_chunked = true}};
}

}  // namespace fftune
