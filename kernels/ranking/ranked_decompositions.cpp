#include "kernels/ranking/ranked_decompositions.hpp"

#include <array>
#include <cmath>
#include <functional>
#include <ranges>

#include "kernels/ranking/cost_model.hpp"
#include "runtime/support/parallel.hpp"

namespace fftune {
namespace {

constexpr std::array kChunkedThreads{128, 256};
constexpr size_t kChunkedDecompositions = 4;  // the best predicted ones
// Shares of L2. It must hold what is left of one chunk's middle result beside what there is of the next
// one's.
constexpr double kUsualChunk = 0.25;
constexpr double kLargestChunk = 0.4;
constexpr int kRankedClusters = 2;

// Input and output are each about the spectrum's size.
double traffic_of(const Workload& workload) {
  return 2 * static_cast<double>(workload.bytes(workload.spectrum()));
}

// A cluster saves a trip through DRAM, and has lost within L2. It can pay where few whole grids would fit on
// an SM, but several of its blocks do, which then fill each other's waits. The largest, which come last, do
// best.
void thin_out_clusters(std::vector<Decomposition>& all, const Workload& workload,
                       const DeviceLimits& limits) {
  const bool beyond_l2 = exceeds_l2(traffic_of(workload), limits);
  for (int64_t d = std::ssize(all) - 1, kept = 0; d >= 0; --d) {
    const Pass& pass = all[d].passes[0];
    const int64_t bytes = pass.least_cells() * pass.cell_bytes();  // of a block
    const bool pays = beyond_l2 && bytes * pass.cluster >= limits.shared_per_sm / 4 &&
                      bytes >= limits.shared_per_sm / 16 && bytes < limits.shared_per_sm / 2;
    if (pass.cluster > 1 && (!pays || ++kept > kRankedClusters)) all.erase(all.begin() + d);
  }
}

// Drops those with a pass that cannot fit.
void rank(std::vector<RankedDecomposition>& all, const auto& candidates_for) {
  std::vector<std::pair<size_t, size_t>> passes;
  for (size_t d = 0; d < all.size(); ++d) {
    all[d].candidates.resize(all[d].decomposition.passes.size());
    for (size_t p = 0; p < all[d].candidates.size(); ++p) passes.emplace_back(d, p);
  }
  parallel_for(std::ssize(passes), [&](int64_t i) {
    const auto [d, p] = passes[i];
    all[d].candidates[p] = candidates_for(d, all[d].decomposition.passes[p]);
  });
  std::erase_if(all, [](const RankedDecomposition& one) {
    return std::ranges::any_of(one.candidates, &std::vector<Candidate>::empty);
  });
  for (RankedDecomposition& one : all) {
    for (const auto& candidates : one.candidates) one.cycles += candidates.front().cycles;
  }
  std::ranges::stable_sort(all, {}, &RankedDecomposition::cycles);
}

// A batch beyond L2 crosses DRAM once, not once a pass, if its middle results stay there.
std::vector<RankedDecomposition> in_chunks(const std::vector<RankedDecomposition>& plain,
                                           const Workload& workload, const DeviceLimits& limits,
                                           size_t count) {
  const double traffic = traffic_of(workload);
  const double share =
      traffic / static_cast<double>(2 * workload.batch * limits.model.l2_bytes);  // of an item
  if (workload.batch < 2 || share > kLargestChunk || !exceeds_l2(traffic, limits)) return {};
  const int64_t chunk = std::clamp<int64_t>(std::llround(kUsualChunk / share), 1,
                                            std::min<int64_t>(workload.batch / 2, kMaxKnob / 2));

  std::vector<RankedDecomposition> found;
  for (const RankedDecomposition& one : plain |
                                            std::views::filter(std::not_fn(&RankedDecomposition::clustered)) |
                                            std::views::take(kChunkedDecompositions)) {
    if (one.decomposition.can_be_chunked)
      found.insert(found.end(), kChunkedThreads.size(), {one.decomposition});
  }
  DeviceLimits roomy = limits;
  roomy.model.l2_bytes = kMaxElements * 64;
  rank(found, [&](size_t d, const Pass& pass) {
    return ranked_candidates(pass, workload.batch, roomy, count, kChunkedThreads[d % kChunkedThreads.size()]);
  });
  for (RankedDecomposition& one : found) {
    one.cycles = chunked_cycles(one.cycles, traffic, ceil_div(workload.batch, chunk), limits);
    // What is used once should not push the middle results out.
    for (Candidate& first : one.candidates.front()) {
      first.schedule.chunk = static_cast<int>(chunk);
      first.schedule.load = LoadHint::streaming;
    }
    for (Candidate& last : one.candidates.back()) {
      last.schedule.load = LoadHint::streaming;
      last.schedule.store = StoreHint::streaming;
    }
  }
  return found;
}

}  // namespace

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
    std::vector<Decomposition> found = decompositions(family, workload, limits);
    thin_out_clusters(found, workload, limits);
    for (Decomposition& one : found) ranking.push_back({std::move(one)});
  }
  rank(ranking, [&](size_t /*d*/, const Pass& pass) {
    return ranked_candidates(pass, workload.batch, limits, count);
  });
  for (RankedDecomposition& chunked : in_chunks(ranking, workload, limits, count))
    ranking.push_back(std::move(chunked));
  std::ranges::stable_sort(ranking, {}, &RankedDecomposition::cycles);
  return ranking;
}

std::vector<Schedule> neighbours(const Decomposition& decomposition, const Recipe& recipe, size_t pass,
                                 int64_t batch, const DeviceLimits& limits) {
  const Schedule& schedule = recipe.schedules[pass];
  std::vector<Schedule> found = kernel_neighbours(decomposition.passes[pass], batch, schedule, limits);
  if (recipe.chunked()) {
    const int blocks = std::ranges::min(recipe.schedules, {}, &Schedule::blocks).blocks;
    std::erase_if(found, [&](const Schedule& next) {
      const bool overruled = next.blocks != schedule.blocks && next.bulk == schedule.bulk &&
                             next.blocks >= blocks && schedule.blocks > blocks;
      return overruled || next.threads != schedule.threads || (pass > 0 && next.ahead > 0);
    });
    if (pass > 0) return found;
  }
  for (Schedule& next : launch_neighbours(decomposition.passes[pass], schedule, limits))
    found.push_back(std::move(next));
  return found;
}

std::string why_none_ranks(const Workload& workload) {
  const std::string reason = beyond_our_kernels(workload);
  return reason.empty() ? "none of our kernels for it fits this GPU" : reason;
}

}  // namespace fftune
