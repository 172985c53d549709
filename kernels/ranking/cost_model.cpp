#include "kernels/ranking/cost_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/emit/math/butterfly.hpp"
#include "kernels/schedule/occupancy.hpp"
#include "kernels/schedule/shared_layout.hpp"

namespace fftune {
namespace {

constexpr double kSector = 32;
constexpr double kLine = 128;
constexpr double kL2BytesPerCycle = 24;    // for one SM while all are busy
constexpr double kIndexInstructions = 14;  // per task
constexpr double kBarriersPerCluster = 8;  // of a block, that take as long as a cluster's two

// What one warp-wide access to global memory costs.
struct Coalescing {
  double lines = 1;      // wavefronts through L1
  double overfetch = 1;  // bytes in the sectors touched, over the bytes wanted
};

Coalescing coalescing(const Pass& pass, const Schedule& schedule, const Tiling& tiling, bool sink) {
  const Stage& stage = sink ? tiling.stages.back() : tiling.stages.front();
  const auto stride = sink ? &Digit::sink_stride : &Digit::source_stride;
  const int element = pass.bytes(sink ? pass.sink : pass.source);
  int64_t run = 1;
  for (const Range& lane : stage.lanes) {
    if (tiling.digits[lane.digit].*stride == run) run *= lane.count;
  }
  // The alignment that all runs share.
  auto alignment = static_cast<int64_t>(
      sink && tiling.halved >= 0 && !(pass.is_wall() && pass.axes[0].sink_stride > 1) ? element : kLine);
  const auto admit = [&](int64_t step) {
    if (step >= run) alignment = std::gcd(alignment, step * element);
  };
  for (const Digit& digit : tiling.digits) admit(digit.*stride);
  for (size_t l = 0; l < pass.loops.size(); ++l) {
    admit(schedule.tile[l] * pass.loops[l].stride(sink));
  }
  const auto bytes = static_cast<double>(std::min<int64_t>(run, stage.matrix ? kWarp / 4 : kWarp) * element);
  const auto touched = [&](double unit) {
    const double grain = std::min(static_cast<double>(alignment), unit);
    return (std::ceil(bytes / grain) * grain + unit - grain) / unit;
  };
  return {touched(kLine) * kWarp * element / bytes, touched(kSector) * kSector / bytes};
}

struct Work {
  double operations = 0;
  double twiddles = 0;
};

Work work_of(const Pass& pass, const Tiling& tiling, const Stage& stage) {
  Work work{.twiddles = static_cast<double>(twiddles_of(pass, tiling, stage))};
  double cells = product(stage.held);  // that are left
  for (const Range& held : stage.held) {
    const Digit& digit = tiling.digits[held.digit];
    if (stage.matrix) {  // splitting each value, and a fragment for each pair of parts
      work.operations += 20 * cells + 8 * cells * cells;
      work.twiddles += cells * cells / 2;
    } else {
      const double lines = cells / digit.extent;
      work.operations += lines * butterfly_operations(digit.extent, held.digit == tiling.halved, digit.live);
      cells = lines * digit.kept;
    }
    work.operations += 4 * roots_of(pass, digit) * cells * (digit.kept - 1) / digit.kept;
  }
  if (stage.prime >= 0) {  // finding each value's place; and the middle stage's weights and second butterfly
    if (2 * stage.part + 1 == stage.parts) work.operations = 2 * work.operations + 4 * cells;
    work.operations += 2 * cells;
  }
  if (pass.turn) {
    const bool last = &stage == &tiling.stages.back();
    work = {(2 * work.operations + (last ? 4 * cells : 0)) * stage.fields, 2 * work.twiddles};
  }
  return work;
}

// A sum that the largest term dominates, as resources partly overlap.
double blend(std::initializer_list<double> terms) {
  double sum = 0;
  for (const double term : terms) sum += term * term * term * term;
  return std::sqrt(std::sqrt(sum));
}

// A driver may report no bandwidth.
double dram_cycles(double traffic, const DeviceLimits& limits) {
  return traffic / std::max<double>(limits.dram_bytes_per_cycle, limits.model.multiprocessors);
}

}  // namespace

Demand demand_of(const Pass& pass, int64_t batch, const Schedule& schedule, const Tiling& tiling,
                 const std::vector<double>& conflicts, const DeviceLimits& limits) {
  const Coalescing source = coalescing(pass, schedule, tiling, false);
  const Coalescing sink = schedule.bulk ? Coalescing{pass.cell_bytes() * kWarp / kLine}
                                        : coalescing(pass, schedule, tiling, true);
  const double lanes = 1.0 * limits.f32_lanes() / (pass.precision == Precision::f64 ? limits.f32_per_f64 : 1);
  const double cell_wavefronts = pass.cell_bytes() * kWarp / kLine;
  const double in_window =
      pass.share_in_window(false) *
      (pass.weight(Place::source) + pass.weight(pass.turn ? Place::result : Place::source)) / 2;
  const double factor_size = (pass.turn && pass.turn->factors.real && !pass.sink.real ? 0.5 : 1) *
                             pass.weight(pass.turn ? Place::factors : Place::sink);
  const double sink_size = factor_size * pass.share_in_window(true);
  double source_lines = 0;
  double sink_lines = 0;
  Demand demand;
  // A filter's middle pass reads both sides, and writes the source's.
  const auto split = [&](double at_source, double at_sink) {
    return pass.turn         ? std::pair(at_source + at_sink, at_source)
           : pass.transposed ? std::pair(at_sink, at_source)
                             : std::pair(at_source, at_sink);
  };
  demand.spills = std::max(0, registers_needed(pass, schedule, tiling) - registers_allowed(schedule, limits));
  for (size_t s = 0; s < tiling.stages.size(); ++s) {
    const Stage& stage = tiling.stages[s];
    const bool first = s == 0;
    const bool last = s + 1 == tiling.stages.size();
    const double cells = tiling.live_cells(stage);
    const double inputs = product(stage.held) * stage.fields;
    const Work work = work_of(pass, tiling, stage);
    // With kx spread over the lanes, each access to a half spectrum is a direct and a mirrored one.
    const bool twice = last && tiling.halved >= 0 && !pass.is_wall() &&
                       std::ranges::none_of(stage.held, [&](const Range& held) {
                         return tiling.digits[held.digit].axis + 1 == std::ssize(pass.axes);
                       });
    const double folding = last && pass.sink.fold && !schedule.bulk ? 8 * cells : 0;
    const double visits = pass.turn ? 2 : 1;
    const double instructions =
        work.operations + work.twiddles +
        visits * (inputs + cells * (twice ? 4 : 1) + (stage.held.empty() ? 2 : kIndexInstructions)) + folding;
    const double shared =
        cell_wavefronts * (conflicts.empty() ? 1 : conflicts[s]) * (stage.blocks > 1 ? kRemoteWavefronts : 1);
    const double rounds = Deal(stage, schedule).rounds;
    const double warps = last && schedule.bulk
                             ? rounds * schedule.threads / kWarp
                             : static_cast<double>(ceil_div(stage.tasks_per_block(), kWarp));
    demand.issue += warps * instructions / 4;
    demand.arithmetic += warps * work.operations * kWarp / lanes;
    demand.wavefronts += warps * (visits * ((first ? 0 : inputs * shared) + (last ? 0 : cells * shared)) +
                                  (last && schedule.bulk ? 2 * cells * cell_wavefronts : 0) +
                                  work.twiddles * cell_wavefronts / 2);
    if (first) source_lines = warps * inputs * source.lines * in_window;
    if (last) sink_lines = warps * cells * sink.lines * factor_size * (pass.is_wall() ? 2 : 1);
    demand.latency += rounds * (instructions + work.operations * (4 * kWarp / lanes - 1));
  }
  const auto tile_bytes = static_cast<double>(product(tiling.stages[0].held)) * tiling.stages[0].tasks() *
                          tiling.stages[0].fields * pass.bytes(pass.source);
  std::tie(demand.read_lines, demand.write_lines) = split(source_lines, sink_lines);
  std::tie(demand.reads, demand.writes) = split(tile_bytes * in_window * source.overfetch / kL2BytesPerCycle,
                                                tile_bytes * sink_size * sink.overfetch / kL2BytesPerCycle);

  const auto total = static_cast<double>(grid_of(pass, schedule.tile).blocks(batch));
  demand.blocks = std::ceil(total / limits.model.multiprocessors);
  for (double* per_block : {&demand.issue, &demand.arithmetic, &demand.wavefronts, &demand.reads,
                            &demand.writes, &demand.read_lines, &demand.write_lines}) {
    *per_block *= demand.blocks;
  }
  const auto [read, written] =
      split(in_window, sink_size / (pass.turn && !pass.turn->factors.hook ? static_cast<double>(batch) : 1));
  const double traffic = (read + written) * total * tile_bytes;
  demand.share_of_l2 = traffic / static_cast<double>(limits.model.l2_bytes);
  if (exceeds_l2(traffic, limits)) {
    demand.memory = dram_cycles(traffic, limits);
  }
  demand.resident_blocks = std::min<double>(schedule.blocks, demand.blocks);
  demand.waves = std::ceil(demand.blocks / schedule.blocks);
  demand.latency *= demand.waves;
  demand.barriers = static_cast<double>(tiling.stages.size() - 1) * (pass.turn ? 2 : 1) +
                    (schedule.bulk ? 2 : 0) + (pass.cluster > 1 ? kBarriersPerCluster : 0);
  return demand;
}

bool exceeds_l2(double traffic, const DeviceLimits& limits) {
  return traffic > 0.75 * static_cast<double>(limits.model.l2_bytes);
}

double chunked_cycles(double within_l2, double traffic, int64_t chunks, const DeviceLimits& limits) {
  constexpr double kBetweenChunks = 2400;
  constexpr double kDramEfficiency = 0.86;
  return blend({within_l2, dram_cycles(traffic, limits) / kDramEfficiency}) +
         kBetweenChunks * static_cast<double>(chunks);
}

Demand demand_of(const Pass& pass, int64_t batch, const Schedule& schedule, const DeviceLimits& limits) {
  Tiling tiling(pass, schedule.stages, schedule.tile);
  const SharedLayout layout = lay_out(tiling, pass.cell_bytes(), room_for_cells(pass, schedule, limits));
  return demand_of(pass, batch, schedule, tiling, layout.conflicts, limits);
}

double predicted_cycles(const Demand& demand, const Weights& weights) {
  const Weights& w = weights;
  const double core = std::max(w.issue * demand.issue, w.arithmetic * demand.arithmetic);
  const double l1 = w.wavefronts * demand.wavefronts + w.read_lines * demand.read_lines +
                    w.write_lines * demand.write_lines;
  const double l2 = w.reads * demand.reads + w.writes * demand.writes;
  const double dram = demand.memory > 0
                          ? w.memory * demand.memory + w.dram_lines * (demand.read_lines + demand.write_lines)
                          : 0;
  const double chain =
      w.latency * demand.latency + w.barriers * demand.waves * demand.barriers + w.blocks * demand.blocks;
  // A block loads, computes and stores in turn, so only other blocks can fill its gaps.
  const double exposed = w.exposed * (core + l1) / demand.resident_blocks;
  return w.launch + (blend({core, l1, std::max(l2, dram), chain}) + exposed) * (1 + w.spills * demand.spills);
}

}  // namespace fftune
