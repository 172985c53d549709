#include "kernels/families/family.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "kernels/families/families.hpp"
#include "kernels/families/whole_step.hpp"
#include "kernels/schedule/schedule.hpp"

namespace fftune {
namespace {

constexpr Reach kDenseWithSmallPrimes{2048, kLargestButterfly, false};

constexpr std::array kFamilies{
    Family{"two-pass", "rows with part of y, then columns with the rest of y and z", two_pass},
    Family{"one-pass", "each block, or cluster of blocks, transforms whole grids", one_pass},
    Family{"per-axis", "one pass for each axis", per_axis},
    Family{"transposing", "contiguous transforms with transposes between them", transposing, true,
           kDenseWithSmallPrimes},
    Family{"tensor-core", "two passes, with the columns' butterflies as matrix products", tensor_core, true,
           kDenseWithSmallPrimes},
    Family{"walls",
           "a pass for each cosine or sine axis, then the periodic axes",
           walls,
           false,
           {.walled = true}},
};

}  // namespace

size_t Decomposition::workspace_bytes(int64_t batch, int64_t chunk, bool overlap) const {
  const Step step{.chunks = {chunk, std::ssize(passes), overlap}};
  return Program{{{.steps = {step}}}, workspace_per_item}.workspace_bytes(batch);
}

std::span<const Family> families() { return kFamilies; }

std::vector<Decomposition> decompositions(const Family& family, const Workload& workload,
                                          const DeviceLimits& limits) {
  const auto [length, prime, beyond_plain, walled] = family.reach;
  if (!beyond_our_kernels(workload, length, prime).empty() || !(beyond_plain || workload.plain())) return {};
  if (walled != workload.walled()) return {};
  std::vector<Decomposition> found = family.decompose(workload, limits);
  if (workload.most_fields() > 1 || (walled && workload.is_filter() && found.empty())) {
    for (Decomposition& forward : family.decompose(forward_half(workload), limits)) {
      if (forward.widest().cluster == 1) add_lone_middle(found.emplace_back(std::move(forward)), workload);
    }
  }
  for (Decomposition& decomposition : found) {
    decomposition.family = family.name;
    if (decomposition.widest().cluster > 1)
      decomposition.can_be_chunked = false;  // its kernel has no clusters
    for (Pass& pass : decomposition.passes) {
      pass.precision = workload.precision;
      pass.transposed = pass.transposed || runs_transposed(workload);
      pass.sign = workload.inverse() && !pass.transposed ? 1 : -1;
      pass.sink.window = Forward(workload).modes;
    }
    if (workload.adjoint) {  // whose weights depend on all of kx
      std::vector<Pass>& passes = decomposition.passes;
      std::find_if(passes.rbegin(), passes.rend(), std::mem_fn(&Pass::mirrors))->sink.adjoint = true;
    }
    if (runs_transposed(workload)) std::ranges::reverse(decomposition.passes);
    complete(decomposition, workload);
  }
  return found;
}

}  // namespace fftune
