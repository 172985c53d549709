#include "kernels/schedule/occupancy.hpp"

#include <algorithm>

#include "kernels/schedule/shared_layout.hpp"

namespace fftune {
namespace {

constexpr int kReservedSharedBytes = 1024;  // by the driver, for each block
constexpr int kBarrierBytes = 16;
constexpr int kMaxThreads = 1024;
constexpr int kMaxRegisters = 255;
constexpr int kMinRegisters = 32;
constexpr int kSchedulers = 4;       // each with its quarter of the registers
constexpr int kRegisterGranule = 8;  // per thread
constexpr int kIndexRegisters = 20;
constexpr int kHookRegisters = 8;  // a guess at what the user's code needs for itself

}  // namespace

int64_t room_for_cells(const Pass& pass, const Schedule& schedule, const DeviceLimits& limits) {
  const int bytes =
      std::min(limits.shared_per_block, limits.shared_per_sm / schedule.blocks - kReservedSharedBytes);
  return (bytes - kBarrierBytes) / pass.cell_bytes();
}

int64_t shared_bytes(const Pass& pass, const Schedule& schedule, int64_t layout_cells) {
  if (!schedule.bulk) return layout_cells * pass.cell_bytes();
  const int64_t cells = std::max(layout_cells, bulk_cells(pass, schedule.tile));
  return round_up(cells * pass.cell_bytes() + sizeof(uint64_t), kBarrierBytes);
}

int least_carveout(const Pass& pass, const Schedule& schedule, const DeviceLimits& limits) {
  Tiling tiling(pass, schedule.stages, schedule.tile);
  const SharedLayout layout = lay_out(tiling, pass.cell_bytes(), room_for_cells(pass, schedule, limits));
  const int64_t bytes = schedule.blocks * (shared_bytes(pass, schedule, layout.cells) + kReservedSharedBytes);
  return static_cast<int>(std::min<int64_t>(ceil_div(100 * bytes, limits.shared_per_sm), 100));
}

int registers_needed(const Pass& pass, const Schedule& schedule, const Tiling& tiling) {
  const int for_cell = pass.cell_bytes() / 4;
  // Beyond those of the value itself, which takes their place. A cosine axis has two points for each cell.
  const auto for_point = [&](const Port& port, int own) {
    return std::max((port.hook ? port.hook->registers : pass.bytes(port) / 4) - own * pass.bytes(port) / 4,
                    0) *
           (port.real && pass.halves() && (pass.is_wall() || own > 0) ? 2 : 1);
  };
  const int for_factor = pass.turn ? for_point(pass.turn->factors, 0) : 0;
  const int at_source = std::max(for_point(pass.source, 1), pass.turn ? for_point(pass.turn->result, 1) : 0);
  int most = 0;        // in any one stage
  int throughout = 0;  // loaded before the first
  for (const Stage& stage : tiling.stages) {
    const bool last = &stage == &tiling.stages.back();
    const int cells = tiling.held_cells(stage);
    const int rounds = Deal(stage, schedule).rounds;
    const int together = stage.held.empty() ? rounds_copied_together(pass, Deal(stage, schedule)) : 1;
    int registers = cells * for_cell * (schedule.bulk && last ? rounds : together);
    if (stage.prime >= 0) registers += cells * (1 + for_cell / 2);  // their places, and some weights
    if (&stage == tiling.stages.data()) registers += cells * at_source / 2;
    if (last) registers += cells * for_point(pass.sink, 1) / 2;
    if (last && !schedule.preload)  // half of them at a time, but more where fields are mixed
      registers += cells / stage.fields * for_factor * (stage.fields > 1 ? 3 : 2) / 4;
    most = std::max(most, registers);
    if (last && schedule.preload) throughout += cells / stage.fields * for_factor * rounds;
    if (schedule.early && stage.prime < 0) throughout += twiddles_of(pass, tiling, stage) * rounds * for_cell;
  }
  return most + throughout + kIndexRegisters + (pass.hooks().empty() ? 0 : kHookRegisters);
}

int registers_allowed(const Schedule& schedule, const DeviceLimits& limits) {
  const int64_t warps = round_up(schedule.blocks * schedule.threads / kWarp, kSchedulers);
  const auto registers = static_cast<int>(limits.registers_per_sm / (warps * kWarp));
  return std::min(registers / kRegisterGranule * kRegisterGranule, kMaxRegisters);
}

bool fits(const Pass& pass, const Schedule& schedule, const Tiling& tiling, const DeviceLimits& limits) {
  if (schedule.threads < kWarp || schedule.threads > kMaxThreads || schedule.threads % kWarp != 0)
    return false;
  if (schedule.blocks < 1 || schedule.blocks > limits.blocks_per_sm) return false;
  if (schedule.blocks * schedule.threads > limits.threads_per_sm) return false;
  if (registers_allowed(schedule, limits) < kMinRegisters) return false;
  if (schedule.preload && !pass.turn && !(pass.transposed ? pass.source : pass.sink).hook) return false;
  if (schedule.reverse && pass.cluster > 1) return false;
  if (schedule.packed && !(limits.has(Feature::packed_arithmetic) && pass.precision == Precision::f32))
    return false;
  if (schedule.load == LoadHint::prefetching && !limits.has(Feature::prefetch)) return false;
  if (schedule.ahead > 0 && !(limits.has_bulk_prefetch() && can_prefetch(pass, schedule.tile))) return false;
  const int64_t bulk = schedule.bulk ? bulk_cells(pass, schedule.tile) : 0;
  if (schedule.bulk && (bulk == 0 || !limits.has(Feature::bulk_copies) || tiling.stages.back().prime >= 0))
    return false;
  return std::max(tiling.stages.size() > 1 ? tiling.cells() : 0, bulk) <=
         room_for_cells(pass, schedule, limits);
}

}  // namespace fftune
