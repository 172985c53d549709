// With ny = y1 * y2, the row pass transforms x and y1, and the column pass y2 and z.
//
// A row block takes the rows y = j * y2 + r of one r, and writes them as rows r * y1 + k: one contiguous run.
// The column pass sees (k, kx) as one flat axis, so the odd length of a spectrum's row costs no alignment.
// y2 trades the size of one pass's tile against the other's. A run has only the k and kx that lead to kept
// modes.
#include <fmt/format.h>

#include "kernels/families/families.hpp"
#include "runtime/support/factors.hpp"

namespace fftune {
namespace {

// `middle` holds the result of the row pass, with its runs this far apart.
Decomposition split_y(const Forward& grid, int y2, const Array& middle, int64_t run) {
  const int y1 = grid.ny / y2;
  const Between in{grid.signal, middle};
  Pass row = in.pass(joined({in.items(), in.loop('z', grid.window.z.low)}),
                     {{'y', y1, y2 * grid.signal.y, middle.y, y2}, in.axis('x', grid.nx)});
  row.loops.push_back({y2, grid.signal.y, run, {{'y', y2}}});
  if (row.sink.fold) row.sink.fold->over_axes = true;

  const Between out{middle, grid.spectrum};
  Pass column = out.pass(joined({out.loop('y', y1, grid.modes.y), grid.kept_modes(out, 'x')}),
                         {{'y', y2, run, y1 * grid.spectrum.y, 1, y1}, out.axis('z', grid.nz)});
  column.loops.insert(column.loops.begin(), out.items());
  column.source.window.z = grid.window.z;

  const std::optional<Fold>& fold = middle.port.fold;
  int64_t workspace = middle.port.buffer.role == Role::workspace ? middle.item : 0;
  if (fold && fold->overflows) workspace = int64_t{grid.nz} * grid.ny;
  return {.variant = fmt::format("y2={}{}", y2, fold ? ",folded" : ""),
          .passes = {row, column},
          .workspace_per_item = workspace * grid.cell_bytes,
          .can_be_chunked = grid.items_lie_apart};
}

}  // namespace

std::vector<Decomposition> two_pass(const Workload& workload, const DeviceLimits& /*limits*/) {
  const Forward grid(workload);
  // A fold needs an output that is the whole signal with no gaps, and a spectrum whose rows join into one
  // loop.
  const auto& [port, item, z, y, x] = grid.signal;
  const bool can_fold = grid.output_holds_scratch && !workload.truncated() &&
                        !grid.can_hold_scratch(grid.spectrum) && (!port.real || grid.nx % 2 == 0) &&
                        Strides{item, z, y, x} == Strides{workload.points(), grid.ny * y, grid.nx, 1} &&
                        grid.spectrum.y == grid.nf * grid.spectrum.x;
  std::vector<Decomposition> found;
  for (const int y2 : divisors(grid.ny)) {
    if (y2 * grid.nz == 1) continue;
    const int y1 = grid.ny / y2;
    // In place, a block would write rows that another has yet to read.
    const bool reorders_in_place = grid.may_share_output && y1 > 1 && y2 > 1;
    const int64_t rows = grid.modes.y.slots(y1);  // of a run
    const Array middle = grid.can_hold_scratch(grid.spectrum) && !reorders_in_place
                             ? grid.spectrum
                             : grid.workspace(y2 * rows);
    found.push_back(split_y(grid, y2, middle, rows * middle.y));

    // Folding keeps one more grid out of the cache: a block's run goes into the output rows that
    // the block will write, and only the y1 values that do not fit there go to the workspace.
    const int fitting = workload.real() ? grid.nx / 2 : grid.nx;
    if (can_fold) {
      const int64_t plane = int64_t{grid.ny} * fitting;
      const Port folded{{Role::output}, false, Fold{y1, fitting, int64_t{y2} * fitting, workload.real()}};
      found.push_back(split_y(grid, y2, {folded, grid.nz * plane, plane, grid.nf, 1}, fitting));
    }
  }
  return found;
}

}  // namespace fftune
