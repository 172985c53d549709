#include "kernels/ranking/ranked_decompositions.hpp"

#include <array>
#include <cmath>
#include <ranges>
#include <utility>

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
// Measured on an H100. Passes that share a kernel do worse with the smaller block than they would alone, and
// a middle result in the workspace takes room in L2 beside the output's.
constexpr double kSmallerBlockHandicap = 1.03;
constexpr double kWorkspaceHandicap = 1.05;
constexpr int kRankedClusters = 2;

// A cluster saves a trip through DRAM, and has lost within L2. It can pay where few whole grids would fit on
// an SM, but several of its blocks do, which then fill each other's waits. The largest, which come last, do
// best.
void thin_out_clusters(std::vector<Decomposition>& all, const Workload& workload,
                       const DeviceLimits& limits) {
  const bool beyond_l2 = exceeds_l2(static_cast<double>(workload.traffic()), limits);
  const int most = workload.code ? 1 : kRankedClusters;  // with all hooks in one kernel, it seldom wins
  for (int64_t d = std::ssize(all) - 1, kept = 0; d >= 0; --d) {
    const Pass& pass = all[d].widest();
    const int64_t bytes = pass.least_cells() * pass.cell_bytes();  // of a block
    const bool pays = beyond_l2 && bytes * pass.cluster >= limits.shared_per_sm / 4 &&
                      bytes >= limits.shared_per_sm / 16 && bytes < limits.shared_per_sm / 2;
    if (pass.cluster > 1 && (!pays || ++kept > most)) all.erase(all.begin() + d);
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

bool within_limit(const Decomposition& decomposition, int64_t batch, int64_t chunk,
                  const DeviceLimits& limits, bool overlap = false) {
  return decomposition.workspace_bytes(batch, chunk, overlap) <= limits.workspace_limit;
}

// The largest chunk up to `wanted` whose workspace is within the limit, or 0.
int64_t chunk_within_limit(const Decomposition& decomposition, int64_t batch, int64_t wanted,
                           const DeviceLimits& limits) {
  if (!decomposition.can_be_chunked) return 0;
  const auto chunks = std::views::iota(int64_t{1}, wanted + 1);
  const auto allowed = [&](int64_t chunk) { return within_limit(decomposition, batch, chunk, limits); };
  return std::ranges::partition_point(chunks, allowed) - chunks.begin();
}

// A batch beyond L2 crosses DRAM once, not once a pass, if its middle results stay there. Elsewhere chunks
// serve only to keep within the limit on workspace.
std::vector<RankedDecomposition> in_chunks(const std::vector<RankedDecomposition>& plain,
                                           const Workload& workload, const DeviceLimits& limits,
                                           size_t count) {
  const int64_t batch = workload.batch;
  if (batch < 2) return {};
  const auto traffic = static_cast<double>(workload.traffic());
  const auto [kz, ky, kx] = workload.mode_extents();
  const auto middle = static_cast<double>(batch * workload.most_fields() * workload.nz * ky * kx *
                                          (workload.real_modes() ? 1 : 2) * scalar_bytes(workload.precision));
  const double share = middle / static_cast<double>(batch * limits.model.l2_bytes);  // of an item
  const bool saves_traffic = share <= kLargestChunk && exceeds_l2(std::max(traffic, 2 * middle), limits);
  const int64_t usual = std::clamp<int64_t>(saves_traffic ? std::llround(kUsualChunk / share) : batch, 1,
                                            std::min<int64_t>(batch / 2, kMaxKnob / 2));
  const auto chunk_of = [&](const RankedDecomposition& one) {
    return static_cast<int>(chunk_within_limit(one.decomposition, batch, usual, limits));
  };
  const auto cycles_of = [&](const RankedDecomposition& one) {
    const bool crowds = one.decomposition.passes.back().input().buffer.role == Role::workspace;
    return (crowds ? kWorkspaceHandicap : 1) *
           chunked_cycles(one.cycles, saves_traffic ? traffic : 0, ceil_div(batch, chunk_of(one)), limits);
  };

  std::vector<RankedDecomposition> best;
  std::ranges::copy_if(plain, std::back_inserter(best), [&](const RankedDecomposition& one) {
    return chunk_of(one) > 0 && (saves_traffic || !within_limit(one.decomposition, batch, 0, limits));
  });
  std::ranges::stable_sort(best, {}, cycles_of);
  std::vector<RankedDecomposition> found;
  for (const RankedDecomposition& one : best | std::views::take(kChunkedDecompositions))
    found.insert(found.end(), kChunkedThreads.size(), {one.decomposition});
  DeviceLimits roomy = limits;
  if (saves_traffic) roomy.model.l2_bytes = kMaxElements * 64;
  rank(found, [&](size_t d, const Pass& pass) {
    return ranked_candidates(pass, batch, roomy, count, kChunkedThreads[d % kChunkedThreads.size()]);
  });
  for (RankedDecomposition& one : found) {
    if (one.favourite().schedules[0].threads == kChunkedThreads[0]) one.cycles *= kSmallerBlockHandicap;
    one.cycles = cycles_of(one);
    for (Candidate& first : one.candidates.front()) {
      first.schedule.chunk = chunk_of(one);
      first.schedule.overlap = limits.has_dependent_launch() &&
                               within_limit(one.decomposition, batch, chunk_of(one), limits, true);
    }
    // In a kernel of several passes, only the first can prefetch.
    for (std::vector<Candidate>& later : one.candidates | std::views::drop(1)) {
      for (Candidate& candidate : later) candidate.schedule.ahead = 0;
    }
    if (!saves_traffic) continue;
    // What is used once should not push the middle results out.
    for (Candidate& first : one.candidates.front()) first.schedule.load = LoadHint::streaming;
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
    for (Decomposition& one : found) {
      if (within_limit(one, workload.batch, one.can_be_chunked ? 1 : 0, limits))
        ranking.push_back({std::move(one)});
    }
  }
  rank(ranking, [&](size_t /*d*/, const Pass& pass) {
    return ranked_candidates(pass, workload.batch, limits, count);
  });
  std::vector<RankedDecomposition> chunked = in_chunks(ranking, workload, limits, count);
  std::erase_if(ranking, [&](const RankedDecomposition& one) {
    return !within_limit(one.decomposition, workload.batch, 0, limits);
  });
  std::ranges::move(chunked, std::back_inserter(ranking));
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
      return overruled || next.reverse || next.threads != schedule.threads || (pass > 0 && next.ahead > 0);
    });
    if (pass > 0) return found;
  }
  for (Schedule& next : launch_neighbours(decomposition.passes[pass], schedule, limits)) {
    if (within_limit(decomposition, batch, next.chunk, limits, next.overlap))
      found.push_back(std::move(next));
  }
  return found;
}

std::string why_none_ranks(const Workload& workload, DeviceLimits limits) {
  if (std::string reason = beyond_our_kernels(workload); !reason.empty()) return reason;
  const size_t limit = std::exchange(limits.workspace_limit, SIZE_MAX);
  if (limit < SIZE_MAX && !rank_decompositions(workload, limits, 1, false).empty())
    return "our kernels for it need more workspace than the limit of " + std::to_string(limit) + " bytes";
  return "none of our kernels for it fits this GPU";
}

}  // namespace fftune
