// Each cosine or sine axis has a pass of its own, from reals to reals. A filter's periodic axes follow, in
// one pass or in two, so that its middle meets complex values where it has any.
#include <fmt/format.h>

#include "kernels/families/families.hpp"
#include "kernels/schedule/schedule.hpp"
#include "runtime/support/factors.hpp"

namespace fftune {
namespace {

using Axes = std::vector<size_t>;

class WallBuilder {
 public:
  explicit WallBuilder(const Workload& workload)
      : workload_(workload), grid_(workload), reals_(grid_.spectrum) {
    // Passes work in place, in the output if there is one.
    if (workload.is_filter()) {
      reals_ = grid_.signal;
      reals_.port.buffer = {Role::output};
    }
    if (!grid_.output_holds_scratch || !reals_.port.real) reals_ = in_workspace(workload.grid(), true);
  }

  // `periodic` has the axes of each pass, of which the first halves its last.
  Decomposition build(std::string variant, const Axes& walls, const std::vector<Axes>& periodic,
                      int cluster = 1) && {
    Array here = grid_.signal;
    for (const size_t a : walls) {
      const Array to = a == walls.back() && periodic.empty() ? grid_.spectrum : reals_;
      const Basis basis = workload_.basis[a];
      const bool transposed = wall_type(basis) == 3;  // type 2, from sink to source
      Pass& pass =
          transposed ? add({to, here}, {a}, workload_.grid()) : add({here, to}, {a}, workload_.grid());
      pass.wall = transposed ? inverse_of(basis) : basis;
      pass.transposed = transposed;
      here = to;
    }
    for (const Axes& axes : periodic) {
      const bool stored = &axes == &periodic.back() || !workload_.is_filter();
      const Array to = stored ? grid_.spectrum : in_workspace(workload_.whole_modes(), false);
      add({here, to}, axes, here.port.real ? workload_.grid() : workload_.whole_modes()).cluster = cluster;
      here = to;
    }
    const bool uses_workspace = std::ranges::any_of(passes_, [](const Pass& pass) {
      return pass.source.buffer.role == Role::workspace || pass.sink.buffer.role == Role::workspace;
    });
    return {.variant = std::move(variant),
            .passes = passes_,
            .workspace_per_item = uses_workspace ? workspace_bytes_ : 0,
            .can_be_chunked = passes_.size() > 1 && grid_.items_lie_apart && workspaces_ < 2};
  }

 private:
  Array in_workspace(const std::array<int64_t, 3>& extents, bool real) {
    const auto [z, y, x] = extents;
    const int64_t offset = round_up(workspace_bytes_, kRegionAlignment);
    workspace_bytes_ = offset + z * y * x * grid_.cell_bytes / (real ? 2 : 1);
    ++workspaces_;
    return {{{Role::workspace, offset}, real}, z * y * x, y * x, x, 1};
  }

  Pass& add(const Between& ends, const Axes& transformed, const std::array<int64_t, 3>& extents) {
    std::vector<Loop> loops{ends.items()};
    std::vector<Axis> axes;
    for (size_t a = 0; a < extents.size(); ++a) {
      if (std::ranges::count(transformed, a) > 0) {
        axes.push_back(ends.axis(kAxisNames[a], static_cast<int>(extents[a])));
      } else {
        loops.push_back(ends.loop(kAxisNames[a], extents[a]));
      }
    }
    return passes_.emplace_back(ends.pass(joined(loops), axes));
  }

  const Workload& workload_;
  Forward grid_;
  int64_t workspace_bytes_ = 0;
  int workspaces_ = 0;
  Array reals_;
  std::vector<Pass> passes_;
};

}  // namespace

std::vector<Decomposition> walls(const Workload& workload, const DeviceLimits& limits) {
  Axes cosines, periodic;
  for (size_t a = 3; a-- > 0;) {
    if (is_wall(workload.basis[a])) cosines.push_back(a);
    if (workload.basis[a] == Basis::fft) periodic.insert(periodic.begin(), a);
  }
  std::vector<Decomposition> found;
  const auto offer = [&](auto&&... how) { found.push_back(WallBuilder(workload).build(how...)); };
  if (periodic.empty() && !workload.is_filter()) offer("", cosines, std::vector<Axes>{});
  for (size_t turn = 0; periodic.empty() && workload.is_filter() && turn < cosines.size(); ++turn) {
    Axes order = cosines;
    std::swap(order[turn], order.back());
    if (wall_type(workload.basis[order.back()]) == 2)  // a pass turns from forward to transposed
      offer(fmt::format("turn={}", kAxisNames[order.back()]), order, std::vector<Axes>{});
  }
  if (!periodic.empty()) offer("", cosines, std::vector<Axes>{periodic});
  if (periodic.size() < 2) return found;

  const std::array grid = workload.grid();
  const int64_t slow = grid[periodic[0]], fast = grid[periodic[1]];
  if (slow > 1) offer("lines", cosines, std::vector{Axes{periodic[1]}, Axes{periodic[0]}});
  for (const int blocks : divisors(static_cast<int>(slow))) {
    if (blocks > 1 && blocks <= limits.largest_cluster() && fast > 1 &&
        largest_prime_factor(slow * fast) <= kLargestButterfly)
      offer(fmt::format("{}{}", kClusterVariant, blocks), cosines, std::vector<Axes>{periodic}, blocks);
  }
  return found;
}

}  // namespace fftune
