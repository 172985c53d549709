#include "kernels/ranking/candidates.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "kernels/ranking/cost_model.hpp"
#include "kernels/ranking/factorings.hpp"
#include "kernels/schedule/occupancy.hpp"

namespace fftune {
namespace {

constexpr int kMaxRounds = 4;
constexpr int kMaxCopyRounds = 16;
constexpr int kMaxCellsPerThread = 96;  // over all rounds of a stage; bounds the code's size
constexpr int kMaxTile = 256;
constexpr int kMostEvenBlocks = 4;  // for each SM; with more, one extra block matters little
constexpr int kMaxAhead = 4096;
constexpr double kCrowdedL2 = 0.3;  // below this share, cache hints change nothing in a warm run
constexpr int kLeastL1Bytes = 28 << 10;
constexpr int kMinRunBytes = 32;
constexpr int kRoomyTileCells = 4096;  // a tile grows beyond this only to widen its runs
constexpr int kWideRunBytes = 256;
// Each better candidate with the same factoring or tile sets one back by this much, so that a short list
// tests the model's guess in more than one way.
constexpr double kSameFactoringHandicap = 0.04;
constexpr double kSameTileHandicap = 0.004;

using Tile = std::vector<int>;

// Powers of two; and, where the other loops make few blocks, the sizes in whole sectors that give each SM
// nearly the same number.
std::set<int> tile_sizes(const Pass& pass, int64_t count, int64_t other_blocks, bool contiguous,
                         const DeviceLimits& limits) {
  const int widest = pass.loops.size() == 1 ? kRoomyTileCells : kMaxTile;
  std::set<int> sizes;
  for (int size = 1; size <= widest && size < 2 * count; size *= 2)
    sizes.insert(static_cast<int>(std::min<int64_t>(size, count)));
  for (int each = 1; contiguous && each <= kMostEvenBlocks; ++each) {
    const int64_t blocks = each * limits.model.multiprocessors / other_blocks;
    const int64_t size =
        round_up(ceil_div(count, std::max<int64_t>(blocks, 1)), kMinRunBytes / pass.bytes(pass.sink));
    if (size < std::min<int64_t>(count, kWideRunBytes / pass.bytes(pass.sink)))
      sizes.insert(static_cast<int>(size));
  }
  return sizes;
}

// Tiles widen the loops that are contiguous in the source or the sink, then one more to fill a block.
std::vector<Tile> tiles_for(const Pass& pass, int64_t batch, const DeviceLimits& limits) {
  const auto count = [&](size_t l) { return pass.loops[l].count * (l == 0 ? batch : 1); };
  const auto cells = [&](const Tile& tile) {
    int64_t total = pass.least_cells();
    for (const int size : tile) total *= size;
    return total;
  };

  std::vector<Tile> tiles{Tile(pass.loops.size(), 1)};
  const auto widen = [&](size_t l, bool contiguous) {
    for (Tile tile : std::exchange(tiles, {})) {
      const int64_t other_blocks = grid_of(pass, tile).blocks(batch) / count(l);
      for (const int size : tile_sizes(pass, count(l), other_blocks, contiguous, limits)) {
        tile[l] = size;
        const int run = size * pass.bytes(pass.sink);
        if (size > 1 && cells(tile) > kRoomyTileCells && !(contiguous && run <= kWideRunBytes)) break;
        if (contiguous && run < kMinRunBytes && size < count(l) && pass.least_cells() < kRoomyTileCells / 4)
          continue;
        tiles.push_back(tile);
      }
    }
  };
  std::optional<size_t> filler;
  for (size_t l = 0; l < pass.loops.size(); ++l) {
    const Loop& loop = pass.loops[l];
    if (count(l) == 1) continue;
    if (loop.source_stride == 1 || loop.sink_stride == 1) {
      widen(l, true);
    } else if (!filler || loop.source_stride < pass.loops[*filler].source_stride) {
      filler = l;
    }
  }
  if (filler) widen(*filler, false);
  return tiles;
}

// Block sizes that finish some stage in whole rounds with less than a warp idle, or else `only` this one.
std::set<int> thread_counts(const Tiling& tiling, int only = 0) {
  std::set<int> counts;
  for (const Stage& stage : tiling.stages) {
    for (int rounds = 1; rounds <= (stage.held.empty() ? kMaxCopyRounds : kMaxRounds);
         rounds += stage.held.empty() ? rounds : 1) {
      counts.insert(static_cast<int>(round_up(ceil_div(stage.tasks_per_block(), rounds), kWarp)));
    }
  }
  if (only > 0) counts = {only};
  std::erase_if(counts, [&](int threads) {
    return std::ranges::any_of(tiling.stages, [&](const Stage& stage) {
      const int64_t rounds = ceil_div(stage.tasks_per_block(), threads);
      return rounds > 2 * kMaxCopyRounds || rounds * tiling.held_cells(stage) > kMaxCellsPerThread;
    });
  });
  return counts;
}

// A load in flight holds its place in L1, which has what shared memory leaves. Only a middle that mixes
// fields by a table larger than they are has so many that places run short.
bool crowds_l1(const Pass& pass, const Schedule& schedule, const Tiling& tiling, const DeviceLimits& limits) {
  if (pass.fields() == 1 || pass.turn->factors.hook->bytes <= pass.fields() * pass.cell_bytes()) return false;
  const Stage& middle = tiling.stages.back();
  const double in_flight = pass.turn->factors.hook->bytes * tiling.held_cells(middle) / middle.fields *
                           static_cast<double>(std::min<int64_t>(schedule.threads, middle.tasks()));
  return schedule.blocks * (in_flight * 3 / 4 + static_cast<double>(tiling.cells() * pass.cell_bytes())) >
         limits.shared_per_sm + kLeastL1Bytes;
}

// Sets as many blocks as are of use and fit without spilling. Returns false if not even one fits.
bool fill_sm(const Pass& pass, int64_t batch, Schedule& schedule, const Tiling& tiling,
             const DeviceLimits& limits) {
  const int64_t wanted = ceil_div(grid_of(pass, schedule.tile).blocks(batch), limits.model.multiprocessors);
  const int needed = registers_needed(pass, schedule, tiling);
  schedule.blocks = static_cast<int>(
      std::min<int64_t>({wanted, limits.blocks_per_sm, limits.threads_per_sm / schedule.threads}));
  while (schedule.blocks > 1 &&
         (registers_allowed(schedule, limits) < needed || !fits(pass, schedule, tiling, limits) ||
          crowds_l1(pass, schedule, tiling, limits))) {
    --schedule.blocks;
  }
  return fits(pass, schedule, tiling, limits);
}

// The best block size for each factoring and tile, with and without bulk copy, ignoring bank conflicts.
std::vector<Candidate> rough_candidates(const Pass& pass, int64_t batch, const DeviceLimits& limits,
                                        int chunked_threads) {
  std::vector<Candidate> found;
  if (pass.least_cells() * pass.cell_bytes() > limits.shared_per_block) return found;
  std::vector<Tile> tiles = tiles_for(pass, batch, limits);
  if (chunked_threads > 0)
    std::erase_if(tiles, [&](const Tile& tile) { return !keeps_items_apart(pass, tile); });
  for (const Factoring& factoring : factorings(pass, limits.shared_per_block / pass.cell_bytes())) {
    for (const Tile& tile : tiles) {
      const Tiling tiling(pass, factoring, tile);
      if (pass.matrix && std::ranges::none_of(tiling.stages, &Stage::matrix)) break;
      if (tiling.cells() * pass.cell_bytes() > limits.shared_per_block) continue;
      const std::set<int> counts = thread_counts(tiling, chunked_threads);
      for (const bool bulk : {false, true}) {
        if (bulk && bulk_cells(pass, tile) == 0) continue;
        Schedule schedule{.stages = factoring, .tile = tile, .bulk = bulk};
        std::optional<Candidate> best;
        for (const int threads : counts) {
          schedule.threads = threads;
          if (!fill_sm(pass, batch, schedule, tiling, limits)) continue;
          const double cycles = predicted_cycles(demand_of(pass, batch, schedule, tiling, {}, limits));
          if (!best || cycles < best->cycles) best = {schedule, cycles};
        }
        if (best) found.push_back(std::move(*best));
      }
    }
  }
  return found;
}

void keep_varied_best(std::vector<Candidate>& candidates, size_t count) {
  std::ranges::stable_sort(candidates, {}, &Candidate::cycles);
  std::map<Factoring, int> same_factoring;
  std::map<std::pair<Tile, bool>, int> same_tile;
  std::vector<std::pair<double, size_t>> order;
  for (const auto& [schedule, cycles] : candidates) {
    const double handicap = kSameFactoringHandicap * same_factoring[schedule.stages]++ +
                            kSameTileHandicap * same_tile[{schedule.tile, schedule.bulk}]++;
    order.emplace_back(cycles * (1 + handicap), order.size());
  }
  std::ranges::sort(order);
  order.resize(std::min(order.size(), count));
  std::vector<Candidate> kept;
  kept.reserve(order.size());
  for (const auto& [score, index] : order) kept.push_back(std::move(candidates[index]));
  candidates = std::move(kept);
}

// Prefetching further than a sixth of L2 evicts what it fetched.
int usual_ahead(const Pass& pass, const Tiling& tiling, const DeviceLimits& limits) {
  const int64_t cells = int64_t{tiling.held_cells(tiling.stages[0])} * tiling.stages[0].tasks();
  return static_cast<int>(std::min<int64_t>(
      limits.model.l2_bytes / 6 / (std::max(cells, tiling.cells()) * pass.cell_bytes()), kMaxAhead));
}

// Turns on what usually helps a pass of this size. The search can turn each off again.
void set_usual_knobs(const Pass& pass, Schedule& schedule, const Tiling& tiling, const Demand& demand,
                     const DeviceLimits& limits) {
  if (pass.axes.empty()) return;
  const auto if_registers_allow = [&](bool Schedule::* knob) {
    schedule.*knob = true;
    schedule.*knob = registers_needed(pass, schedule, tiling) <= registers_allowed(schedule, limits);
  };
  if (pass.turn) if_registers_allow(&Schedule::preload);
  if (demand.memory > 0) {
    const bool exposed = (schedule.blocks <= 2 || pass.cluster > 1) && demand.waves > 3;
    if (exposed && limits.has_bulk_prefetch() && can_prefetch(pass, schedule.tile))
      schedule.ahead = usual_ahead(pass, tiling, limits);
    return;
  }
  // Where a pass is short, its start matters, and spare registers shorten it.
  if_registers_allow(&Schedule::early);
  schedule.primed = demand.waves == 1 && limits.has_dependent_launch() &&
                    pass.input().buffer.role != Role::input && !pass.input().hook;
}

}  // namespace

std::vector<Candidate> ranked_candidates(const Pass& pass, int64_t batch, const DeviceLimits& limits,
                                         size_t count, int chunked_threads) {
  std::vector<Candidate> candidates = rough_candidates(pass, batch, limits, chunked_threads);
  keep_varied_best(candidates, 2 * count + 16);
  for (auto& [schedule, cycles] : candidates) {
    const Demand demand = demand_of(pass, batch, schedule, limits);
    cycles = predicted_cycles(demand);
    set_usual_knobs(pass, schedule, Tiling(pass, schedule.stages, schedule.tile), demand, limits);
  }
  keep_varied_best(candidates, count);
  return candidates;
}

std::vector<Schedule> hint_neighbours(const Pass& pass, const Schedule& schedule) {
  std::vector<Schedule> found;
  if (!(schedule.bulk && pass.transposed)) {
    for (const LoadHint hint : {LoadHint::cached, LoadHint::streaming, LoadHint::wide})
      found.emplace_back(schedule).load = hint;
  }
  if (!(schedule.bulk && !pass.transposed)) {
    for (const StoreHint hint : {StoreHint::cached, StoreHint::streaming})
      found.emplace_back(schedule).store = hint;
  }
  std::erase(found, schedule);
  return found;
}

std::vector<Schedule> kernel_neighbours(const Pass& pass, int64_t batch, const Schedule& schedule,
                                        const DeviceLimits& limits) {
  std::vector<Schedule> found;
  const auto offer = [&]<class T>(T Schedule::* knob, const std::type_identity_t<T>& value,
                                  bool refill = false) {
    Schedule next = schedule;
    next.*knob = value;
    const Tiling tiling(pass, next.stages, next.tile);
    const bool fitting =
        refill ? fill_sm(pass, batch, next, tiling, limits) : fits(pass, next, tiling, limits);
    if (fitting && next != schedule) found.push_back(std::move(next));
  };
  const Tiling tiling(pass, schedule.stages, schedule.tile);
  const Demand demand = demand_of(pass, batch, schedule, tiling, {}, limits);
  const bool beyond_l2 = demand.memory > 0;

  if (demand.share_of_l2 > kCrowdedL2) {
    found = hint_neighbours(pass, schedule);
    std::erase_if(found, [&](const Schedule& next) { return next.load == LoadHint::wide; });
    if (beyond_l2 && !(schedule.bulk && pass.transposed)) offer(&Schedule::load, LoadHint::prefetching);
  }
  if (beyond_l2) {
    const int usual = usual_ahead(pass, tiling, limits);
    for (const int ahead : {0, usual / 2, usual}) offer(&Schedule::ahead, ahead);
    // After a plain pass over rows, the one over columns reads all planes at once, and gains nothing.
    if (pass.is_wall() || pass.prunes()) offer(&Schedule::reverse, !schedule.reverse);
    // Keeping all of this pass out of L2 saves the other's data, which neither hint does alone.
    Schedule passing = schedule;
    passing.load = LoadHint::streaming;
    passing.store = StoreHint::streaming;
    passing.ahead = 0;
    if (passing != schedule) found.push_back(passing);
  }
  if (!beyond_l2 && limits.has_dependent_launch()) offer(&Schedule::primed, !schedule.primed);
  offer(&Schedule::bulk, !schedule.bulk, true);
  if (!pass.axes.empty()) {
    offer(&Schedule::early, !schedule.early);
    offer(&Schedule::preload, !schedule.preload);
    offer(&Schedule::packed, !schedule.packed);
  }

  // One more block squeezes the registers, and one fewer frees them.
  offer(&Schedule::blocks, schedule.blocks + std::max(schedule.blocks / 3, 1));
  if (beyond_l2 || !pass.hooks().empty()) offer(&Schedule::blocks, schedule.blocks - 1);
  const std::set<int> counts = thread_counts(tiling);
  const auto larger = counts.upper_bound(schedule.threads);
  const auto same = counts.lower_bound(schedule.threads);
  if (larger != counts.end()) offer(&Schedule::threads, *larger, true);
  if (same != counts.begin()) offer(&Schedule::threads, *std::prev(same), true);
  return found;
}

std::vector<Schedule> launch_neighbours(const Pass& pass, const Schedule& schedule,
                                        const DeviceLimits& limits) {
  std::vector<Schedule> found;
  if (limits.has_dependent_launch() && schedule.chunk > 0)
    found.emplace_back(schedule).overlap = !schedule.overlap;
  if (limits.has_dependent_launch() && !schedule.overlap) {
    for (const Trigger trigger : {Trigger::end, Trigger::start, Trigger::last_stage}) {
      found.emplace_back(schedule).trigger = trigger;
    }
  }
  const int least = least_carveout(pass, schedule, limits);
  for (const int carveout : std::set{-1, least, std::min(2 * least, 100), 100}) {
    found.emplace_back(schedule).carveout = carveout;
  }
  for (const int chunk : std::set{schedule.chunk / 2, schedule.chunk * 3 / 4, (schedule.chunk * 4 + 2) / 3,
                                  schedule.chunk * 2}) {
    if (chunk > 0 && chunk <= kMaxKnob) found.emplace_back(schedule).chunk = chunk;
  }
  std::erase(found, schedule);
  return found;
}

}  // namespace fftune
