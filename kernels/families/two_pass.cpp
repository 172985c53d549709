// With ny = y1 * y2, the row pass transforms x and y1, and the column pass y2 and z.
//
// A row block takes the rows y = j * y2 + r of one r, and writes them as rows r * y1 + k: one contiguous run.
// The column pass sees (k, kx) as one flat axis, so the odd length of a spectrum's row costs no alignment.
// y2 trades the size of one pass's tile against the other's.
#include <fmt/format.h>

#include "kernels/factors.hpp"
#include "kernels/families/families.hpp"

namespace fftune {
namespace {

// `middle` holds the result of the row pass, with planes and runs at these strides.
Decomposition split_y(const Forward& grid, int y2, const Port& middle, int64_t plane, int64_t run) {
  const int y1 = grid.ny / y2;
  const int64_t columns = y1 * grid.nf;
  Pass row{.source = grid.signal,
           .sink = middle,
           .loops = {{grid.nz, grid.ny * grid.pitch, plane}, {y2, grid.pitch, run}},
           .axes = {{'y', y1, y2 * grid.pitch, grid.nf}, {'x', grid.nx, 1, 1}}};
  Pass column{.source = middle,
              .sink = grid.spectrum,
              .loops = {{1, grid.nz * plane, grid.nz * y2 * columns}, {columns, 1, 1}},
              .axes = {{'y', y2, run, columns}, {'z', grid.nz, plane, y2 * columns}}};
  if (y1 > 1 && y2 > 1) column.continuation = {y1, grid.nf};
  if (row.sink.fold) row.sink.fold->over_axes = true;
  return {
      .variant = fmt::format("y2={}{}", y2, middle.fold ? ",folded" : ""),
      .passes = {row, column},
      .workspace_per_item = middle.buffer.role == Role::workspace || middle.fold ? grid.spectrum_bytes : 0,
      .can_be_chunked = true};
}

}  // namespace

std::vector<Decomposition> two_pass(const Workload& workload, const DeviceLimits& /*limits*/) {
  const Forward grid(workload);
  std::vector<Decomposition> found;
  for (const int y2 : divisors(grid.ny)) {
    if (y2 * grid.nz == 1) continue;
    const int y1 = grid.ny / y2;
    // In place, a block would write rows that another has yet to read.
    const bool reorders_in_place = workload.inplace && y1 > 1 && y2 > 1;
    const Port& middle = grid.spectrum_is_writable && !reorders_in_place ? grid.spectrum : grid.workspace;
    found.push_back(split_y(grid, y2, middle, grid.ny * grid.nf, y1 * grid.nf));

    // c2r can keep a third grid out of the cache: a block's run goes into the output rows that the block
    // will write, and only the y1 values that do not fit there go to the workspace.
    const int half = grid.nx / 2;
    if (!grid.spectrum_is_writable && grid.nx % 2 == 0 && y1 <= half) {
      const Port folded{grid.signal.buffer, false, Fold{y1, half, int64_t{y2} * half}};
      found.push_back(split_y(grid, y2, folded, int64_t{grid.ny} * half, half));
    }
  }
  return found;
}

}  // namespace fftune
