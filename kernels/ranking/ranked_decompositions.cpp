#include "kernels/ranking/ranked_decompositions.hpp"

#include "runtime/support/parallel.hpp"

namespace fftune {

Recipe RankedDecomposition::favourite() const {
  Recipe recipe{decomposition.name()};
  for (const auto& ranked : candidates) recipe.schedules.push_back(ranked.front().schedule);
  return recipe;
}

std::vector<RankedDecomposition> rank_decompositions(const Workload& workload, const DeviceLimits& limits,
                                                     size_t count, bool every_family) {
  std::vector<RankedDecomposition> ranking;
  for (const Family& family : families()) {
    if (family.thorough_only && !every_family) continue;
    for (Decomposition& found : decompositions(family, workload, limits))
      ranking.push_back({std::move(found)});
  }
  parallel_for(std::ssize(ranking), [&](int64_t i) {
    RankedDecomposition& ranked = ranking[i];
    for (const Pass& pass : ranked.decomposition.passes) {
      auto best = ranked_candidates(pass, workload.batch, limits, count);
      if (best.empty()) return;
      ranked.cycles += best.front().cycles;
      ranked.candidates.push_back(std::move(best));
    }
  });
  std::erase_if(ranking, [](const RankedDecomposition& p) {
    return p.candidates.size() < p.decomposition.passes.size();
  });
  std::ranges::stable_sort(ranking, {}, &RankedDecomposition::cycles);
  return ranking;
}

std::string why_none_ranks(const Workload& workload) {
  const std::string reason = beyond_our_kernels(workload);
  return reason.empty() ? "none of our kernels for it fits this GPU" : reason;
}

}  // namespace fftune
