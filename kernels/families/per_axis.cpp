// One pass for each axis. Its tiles are the smallest, so it fits where the other families do not.
//
// A long axis, n = a * b, can take two. The first transforms the indices j * b + r of each r where they lie.
// The second transforms over r and stores at k + a * k2, so it needs another buffer.
#include <algorithm>
#include <array>

#include "kernels/families/families.hpp"
#include "runtime/support/factors.hpp"

namespace fftune {
namespace {

constexpr int kLongAxis = 1024;

constexpr size_t kX = 2;

class Builder {
 public:
  Builder(const Workload& workload, const Forward& grid) : grid_(grid), real_(workload.real()) {}

  // Passes are added from the last to the first, each choosing its source by what its sink allows.
  Decomposition build(const std::string& split_axes) {
    const std::array lengths{grid_.nz, grid_.ny, grid_.nx};
    std::array<int, 3> firsts{};
    for (size_t a = 0; a < 3; ++a) {
      firsts[a] = 1;
      if (split_axes.find(kAxisNames[a]) == std::string::npos) continue;
      const std::vector<int> all = divisors(lengths[a]);
      firsts[a] = all[(all.size() - 1) / 2];
    }
    // Between the halves of x, a row can hold more values than its spectrum does. Between those of z, so can
    // a column than its signal.
    const int64_t wide_row = firsts[kX] > 1 ? left_of(kX, firsts[kX]) * (grid_.nx / firsts[kX]) : grid_.nf;
    item_ = (firsts[0] > 1 ? grid_.nz : grid_.window.z.low) * grid_.ny * wide_row;
    for (size_t a = 0; a < 3; ++a) {
      if (lengths[a] == 1 && a != kX) continue;
      if (firsts[a] > 1) {
        add_halves(a, firsts[a], lengths[a] / firsts[a], a == kX ? wide_row : grid_.nf);
      } else if (a == kX) {
        passes_.push_back(grid_.rows(sink_));
      } else {
        const Array source = grid_.can_hold_scratch(sink_) ? sink_ : other_workspace(grid_.nf);
        add(a, source, Between{source, sink_}.axis(kAxisNames[a], lengths[a]));
      }
    }
    return {.variant = split_axes.empty() ? "" : "split=" + split_axes,
            .passes = {passes_.rbegin(), passes_.rend()},
            .workspace_per_item = workspaces_ * item_ * grid_.cell_bytes,
            .can_be_chunked = grid_.items_lie_apart && workspaces_ < 2};
  }

 private:
  // The outputs that the first half of an axis stores.
  int64_t left_of(size_t a, int first) const {
    return std::min<int64_t>(real_ && a == kX ? first / 2 + 1 : first,
                             grid_.modes.along(kAxisNames[a]).slots(first));
  }

  Array other_workspace(int64_t row) {
    const bool second = sink_.port.buffer == Argument{Role::workspace};
    workspaces_ = std::max(workspaces_, second ? 2 : 1);
    return {{{Role::workspace, second ? item_ * grid_.cell_bytes : 0}}, item_, row * grid_.ny, row, 1};
  }

  // Slower axes are yet to be transformed, so they span the signal's window, and faster ones the modes.
  // `within` is a loop over part of the pass's own axis.
  void add(size_t a, const Array& source, const Axis& axis, const std::optional<Loop>& within = {}) {
    const Between ends{source, sink_};
    std::vector<Loop> slower{ends.items()};
    std::vector<Loop> faster;
    for (size_t b = 0; b < a; ++b)
      slower.push_back(ends.loop(kAxisNames[b], grid_.window.along(kAxisNames[b]).low));
    if (a == 0) faster.push_back(ends.loop('y', grid_.ny, grid_.modes.y));
    if (a != kX) faster.push_back(grid_.kept_modes(ends, 'x'));
    Pass& pass = passes_.emplace_back(ends.pass(joined(slower), {axis}));
    if (within) pass.loops.push_back(*within);
    if (!faster.empty()) std::ranges::copy(joined(faster), std::back_inserter(pass.loops));
    if (!axis.continues()) pass.source.window = grid_.window;
    sink_ = source;
  }

  void add_halves(size_t a, int first, int second, int64_t row) {
    const char name = kAxisNames[a];
    const Array between = other_workspace(row);
    const int64_t step = between.stride(name);
    add(a, between, {name, second, step, first * sink_.stride(name), 1, first},
        Loop{left_of(a, first), second * step, sink_.stride(name), {{name, first, grid_.modes.along(name)}}});
    passes_.back().sink.half = real_ && a == kX;

    const Array source = a == kX ? grid_.signal : between;
    add(a, source, {name, first, second * source.stride(name), second * step, second},
        Loop{second, source.stride(name), step, {{name, second}}});
  }

  const Forward& grid_;
  bool real_;
  int64_t item_ = 0;  // cells of one batch item in a workspace
  int workspaces_ = 0;
  Array sink_ = grid_.spectrum;
  std::vector<Pass> passes_;
};

}  // namespace

std::vector<Decomposition> per_axis(const Workload& workload, const DeviceLimits& /*limits*/) {
  const Forward grid(workload);
  const std::string long_columns =
      std::string(grid.nz > kLongAxis ? "z" : "") + (grid.ny > kLongAxis ? "y" : "");
  std::vector<Decomposition> found;
  if (grid.nz * grid.ny > 1) found.push_back(Builder(workload, grid).build(""));
  if (!long_columns.empty()) found.push_back(Builder(workload, grid).build(long_columns));
  if (grid.nx > 2 * kLongAxis) found.push_back(Builder(workload, grid).build(long_columns + "x"));
  return found;
}

}  // namespace fftune
