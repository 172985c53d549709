#include "kernels/families/permutation.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "runtime/support/failure.hpp"

namespace fftune {

Pass permutation(const std::vector<int64_t>& extents, const std::vector<int>& order, const Port& source,
                 const Port& sink) {
  std::vector<int> identity(extents.size());
  std::iota(identity.begin(), identity.end(), 0);
  if (extents.empty() || extents.size() > kMaxPermutationRank ||
      !std::ranges::is_permutation(order, identity)) {
    refuse("a permutation has from 1 to 8 axes, and names each once");
  }
  std::vector<Loop> axes(extents.size());
  int64_t source_stride = 1;
  int64_t sink_stride = 1;
  for (size_t a = extents.size(); a-- > 0;) {
    axes[a].count = extents[a];
    axes[a].source_stride = std::exchange(source_stride, source_stride * extents[a]);
    axes[order[a]].sink_stride = std::exchange(sink_stride, sink_stride * extents[order[a]]);
  }

  axes.insert(axes.begin(), {1, source_stride, sink_stride});
  return {.source = source, .sink = sink, .loops = joined(axes)};
}

}  // namespace fftune
