// A grid that fits in one block's shared memory crosses global memory once.
#include "kernels/families/families.hpp"

namespace fftune {

std::vector<Decomposition> one_pass(const Workload& workload, const DeviceLimits& limits) {
  const Forward grid(workload);
  if (grid.nf * grid.ny * grid.nz * 2 * scalar_bytes(workload.precision) > limits.shared_per_block) return {};
  const Array& from = grid.signal;
  const Array& to = grid.spectrum;
  const Pass pass{.source = from.port,
                  .sink = to.port,
                  .loops = {{1, from.item, to.item}},
                  .axes = {{'z', grid.nz, from.z, to.z, Forward::filled(grid.mz, grid.nz)},
                           {'y', grid.ny, from.y, to.y, Forward::filled(grid.my, grid.ny)},
                           {'x', grid.nx, from.x, to.x, Forward::filled(grid.mx, grid.nx)}}};
  return {{.passes = {pass}}};
}

}  // namespace fftune
