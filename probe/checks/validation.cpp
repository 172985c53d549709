#include "probe/checks/validation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>
#include <vector>

#include "probe/checks/stimuli.hpp"
#include "runtime/fallback/cufft_plan.hpp"
#include "runtime/fallback/unfused.hpp"
#include "runtime/support/failure.hpp"

namespace fftune {
namespace {

constexpr size_t kGuardBytes = size_t{64} << 10;
constexpr int kNanByte = 0xff;
constexpr int kGuardByte = 0x7f;  // a huge number, so that reading a guard spoils the result too
constexpr int64_t kChunkPoints = int64_t{1} << 25;

constexpr double kCalmSpread = 1e-5;  // between twins, for which no other noise is tried

// Hooks see the number of their item, so theirs is the whole batch.
Workload reference_chunk(const Workload& workload) {
  Workload chunk = twin_of(workload, Precision::f64);
  if (!chunk.code)
    chunk.batch = std::clamp<int64_t>(kChunkPoints / sequence_transform(chunk).points(), 1, workload.batch);
  return chunk;
}

// The fallback stages the spectrum, cuFFT's work area is about as large, and the baseline may copy the input.
// Each hook adds an array, and the twin in f32 its results.
size_t memory_to_run(const Workload& workload) {
  const int copies = 3 + (workload.code ? 3 : 0);
  size_t bytes = copies * std::max(workload.bytes(workload.spectrum()), workload.bytes(workload.input()));
  if (workload.walled())
    bytes = std::max(bytes, copies * workload.bytes(sequence_transform(workload).output()));
  for (const Operand& operand : workload.operands()) bytes += operand.bytes;
  return bytes;
}

}  // namespace

Tolerance tolerance_for(const Workload& workload) {
  // The contract's bounds hold up to 2^24 points, where noise in [-1, 1] has a spectrum whose RMS is at most
  // sqrt(2/3 * 2^24). Its absolute tolerances are stated for that RMS.
  constexpr double kLevels = 24;
  constexpr double kRms = 3345;
  const bool convolved = cufft_convolves(workload);
  const double growth = std::max(1.0, std::log2(static_cast<double>(workload.points())) / kLevels) *
                        (convolved ? 3 : 1) * (workload.legs().size() > 1 ? 1.5 : 1);
  return workload.precision == Precision::f32 ? Tolerance{5e-7 * growth, 1e-3, 1e-2 / kRms * growth}
                                              : Tolerance{2e-15 * growth, 1e-9, 1e-6 / kRms * growth};
}

double least_squares_of_result(const Workload& workload, double input_squares) {
  constexpr int64_t kFewestValues = 256;  // whose error is steady from one input to the next
  if (!workload.discards()) return 0;
  // By Parseval's theorem, for one scalar. Factors are about 2.
  double mean_square = input_squares / static_cast<double>(workload.batch) / 2;
  // Each cosine or sine doubles it.
  mean_square *= 1 << (std::ranges::count_if(workload.basis, is_wall) * std::ssize(workload.legs()));
  if (workload.middle() == Middle::product) {
    const auto [z, y, x] = workload.mode_extents();
    mean_square *= 4 * static_cast<double>(z * y * x);
  }
  const int64_t whole = workload.legs().back().output().scalars();
  return mean_square *
         static_cast<double>(std::max(workload.output().scalars(), std::min(whole, kFewestValues)));
}

Rig::Rig(Device& device, const Workload& workload, size_t workspace_bytes)
    : device_(device),
      workload_(workload),
      chunk_(reference_chunk(workload)),
      operands_(workload.operands()),
      workspace_(allocate(round_up(static_cast<int64_t>(workspace_bytes), 4))) {
  for (const Operand& operand : operands_) {
    if (!operand.on_host)
      arrays_[operand.slot] =
          allocate(operand.array == operand.slot ? round_up(static_cast<int64_t>(operand.bytes), 4) : 0);
  }
}

Rig::Guarded Rig::allocate(size_t bytes) {
  return {device_.allocate(bytes + 2 * kGuardBytes + kWorkspaceAlignment), bytes};
}

uint64_t Rig::guard_checksum(const Guarded& buffer) {
  return device_.checksum(buffer.data - kGuardBytes, kGuardBytes) +
         scramble(device_.checksum(buffer.data + buffer.bytes, kGuardBytes));
}

void Rig::reset(Guarded& buffer, int offset) {
  buffer.data = buffer.memory.get() + kGuardBytes + offset;
  device_.fill_bytes(buffer.data - kGuardBytes, kGuardByte, kGuardBytes);
  device_.fill_bytes(buffer.data, kNanByte, buffer.bytes);
  device_.fill_bytes(buffer.data + buffer.bytes, kGuardByte, kGuardBytes);
  buffer.guards = guard_checksum(buffer);
}

// Sets the values that are written to NaN first. In place, the spectrum covers the signal and its padding.
uint64_t Rig::gap_checksum() {
  for (const Operand& operand : operands_) {
    if (operand.access == Access::read || operand.slot == kInput) continue;
    const Rows rows = workload_.inplace && workload_.inverse() ? workload_.input() : operand.rows;
    device_.fill_noise({arrays_[operand.array].data, operand.precision, rows}, {.mean = NAN});
  }
  return output_checksum();
}

void Rig::choose_noise(uint64_t seed, double scale) {
  if (!workload_.code) return;
  const auto run = [&](bool positive) -> const Twins& {
    twins_.reset();
    twins_seed_ = seed;
    return twins_.emplace(device_, workload_, scale, seed, positive_ = positive);
  };
  const double signed_spread = run(false).doubt().empty() ? twins_->spread() : INFINITY;
  if (signed_spread <= kCalmSpread) return;
  if ((run(true).doubt().empty() ? twins_->spread() : INFINITY) > signed_spread) run(false);
}

Buffers Rig::prepare(uint64_t seed, const Placement& placement) {
  seed_ = seed;
  reset(workspace_, placement.workspace);
  for (const Operand& operand : operands_) {
    const int64_t offset = round_up(placement.operands[operand.slot], scalar_bytes(operand.precision));
    if (!operand.on_host) reset(arrays_[operand.slot], static_cast<int>(offset));
  }
  if (workload_.strided() || workload_.code) {
    // Unlike the input's gaps, so that a copy of those shows.
    if (arrays_[kOutput].data) device_.fill_bytes(arrays_[kOutput].data, kGuardByte, arrays_[kOutput].bytes);
    gap_checksum_ = gap_checksum();
  }
  Buffers buffers{.workspace = workspace_.data};
  for (const Operand& operand : operands_) {
    Guarded& array = arrays_[operand.array];
    buffers.set(operand.slot, operand.on_host ? sample_scalar(operand) : array.data);
    if (operand.on_host) continue;
    if (operand.access != Access::write)
      device_.fill_noise({array.data, operand.precision, operand.rows},
                         noise_for(workload_, operand, seed_, positive_));
    if (operand.access == Access::read) array.contents = device_.checksum(array.data, array.bytes);
  }
  return buffers;
}

uint64_t Rig::output_checksum() {
  uint64_t sum = 0;
  for (const Operand& operand : operands_) {
    const Guarded& array = arrays_[operand.array];
    if (operand.access != Access::read) sum = scramble(sum) + device_.checksum(array.data, array.bytes);
  }
  return sum;
}

double* Rig::expected(int64_t first_item) {
  if (!expected_) expected_ = device_.allocate(chunk_.bytes(chunk_.output()));
  if (expected_for_ != std::pair(seed_, first_item)) {
    const auto reference = device_.reference(chunk_, 1);
    std::vector memory{device_.allocate(reference->workspace_bytes())};
    Buffers buffers{.out = expected_.get(), .workspace = memory[0].get()};
    for (const Operand& operand : chunk_.operands()) {
      if (operand.access == Access::write) continue;
      const View view{memory.emplace_back(device_.allocate(operand.bytes)).get(), operand.precision,
                      operand.rows};
      Noise noise = noise_for(workload_, operands_[operand.slot], seed_, false);
      if (!operand.shared()) noise.first = view.rows.scalars() / chunk_.batch * first_item;
      device_.fill_noise(view, noise);
      buffers.set(operand.slot, view.data);
    }
    device_.run(*reference, buffers);
    expected_for_ = {seed_, first_item};
  }
  return reinterpret_cast<double*>(expected_.get());
}

Verdict Rig::judge(double scale) {
  if (guard_checksum(workspace_) != workspace_.guards) return {"it wrote outside the workspace"};
  for (const Operand& operand : operands_) {
    const Guarded& array = arrays_[operand.slot];
    if (operand.on_host) continue;
    if (guard_checksum(array) != array.guards) return {fmt::format("it wrote outside {}", operand.name)};
    if (operand.access == Access::read && device_.checksum(array.data, array.bytes) != array.contents)
      return {fmt::format("it changed {}", operand.name)};
  }
  Verdict verdict = workload_.code ? judge_by_twins(scale) : judge_values(scale);
  if ((workload_.strided() || workload_.code) && gap_checksum() != gap_checksum_)
    return {"it wrote to a gap in the output"};
  return verdict;
}

// Their errors have long tails, so single values are not judged.
Verdict Rig::judge_by_twins(double scale) {
  if (!twins_ || std::exchange(twins_seed_, seed_) != seed_)
    twins_.emplace(device_, workload_, scale, seed_, positive_);
  Verdict verdict{.doubt = twins_->doubt()};
  for (const Operand& operand : operands_) {
    if (operand.access == Access::read || operand.slot == kInput || !verdict.doubt.empty()) continue;
    const View result{arrays_[operand.array].data, operand.precision, operand.rows};
    const auto [error, bound] = twins_->gap_of(result, operand.slot, tolerance_for(workload_).l2);
    if (!std::isfinite(error))
      return {fmt::format("{} has values that are unwritten or not finite", operand.name)};
    if (error > bound)
      return {fmt::format("the relative L2 error of {} is {:.2e}, above {:.2e}", operand.name, error, bound),
              error};
    verdict.error = std::max(verdict.error.value_or(0), error);
  }
  return verdict;
}

Verdict Rig::judge_values(double scale) {
  const Tolerance tolerance = tolerance_for(workload_);
  const Rows whole = workload_.output();
  const Rows rows = workload_.with_batch(chunk_.batch).value().output();
  Distance distance;
  double count = 0;
  for (int64_t item = 0; item < workload_.batch; item += chunk_.batch) {
    const int64_t first =
        std::min(item, workload_.batch - chunk_.batch);  // the last part overlaps its neighbour
    const int64_t start = whole.offset(whole.scalars() / workload_.batch * first);
    const View part{output().data + start * scalar_bytes(workload_.precision), workload_.precision, rows};
    const View reference{expected(first), Precision::f64, chunk_.output()};
    distance.merge(device_.distance(part, reference, scale, tolerance.relative));
    count += static_cast<double>(part.rows.scalars());
  }
  const double input_squares = static_cast<double>(workload_.input().scalars()) / 3;  // of uniform noise
  distance.reference_squares =
      std::max(distance.reference_squares, scale * scale * least_squares_of_result(workload_, input_squares));
  const double error = std::sqrt(distance.error_squares / distance.reference_squares);
  if (!std::isfinite(error)) return {"its output has values that are unwritten or not finite"};
  if (error > tolerance.l2) {
    return {fmt::format("its relative L2 error is {:.2e}, above {:.2e}", error, tolerance.l2), error};
  }
  const double absolute = tolerance.absolute * std::sqrt(distance.reference_squares / count);
  if (distance.excess > absolute) {
    return {fmt::format("a value is off by {:.2e} beyond its relative tolerance, above {:.2e}",
                        distance.excess, absolute),
            error};
  }
  return {"", error};
}

size_t memory_to_try(const Workload& workload) {
  return memory_to_run(workload) + memory_to_run(reference_chunk(workload));
}

void require_memory(Device& device, const Workload& workload) {
  const size_t needed = memory_to_try(workload);
  if (const size_t free = device.free_bytes(); needed > free) {
    throw Failure(
        FFTUNE_ERROR_OUT_OF_MEMORY,
        fmt::format("too large: checking and timing it needs {} bytes and {} are free; {}", needed, free,
                    workload.batch > 1 ? "tune a smaller batch, whose plan serves any other"
                                       : "free some memory, or use a device with more"));
  }
}

Verdict validate(Device& device, const Workload& workload, const Executor& executor, double scale) {
  Rig rig(device, workload, executor.workspace_bytes());
  uint64_t seed = std::random_device{}();
  rig.choose_noise(seed, scale);
  bool may_draw_again = static_cast<bool>(workload.code);  // where a value lay on the edge of a branch
  const int scalar = scalar_bytes(workload.precision);
  Verdict worst;
  std::vector<Placement> placements{{}, {.workspace = scalar}};
  placements[1].operands.fill(scalar);
  for (const Operand& operand : workload.operands()) {
    if (operand.slot == kFactors || (operand.slot > kFactors && operand.width == 2 && !operand.on_host))
      placements.emplace_back().operands[operand.slot] = scalar_bytes(operand.precision);
  }
  for (const Placement& placement : placements) {
    device.run(executor, rig.prepare(seed, placement));
    Verdict verdict = rig.judge(scale);
    if (!verdict.flaw.empty() && verdict.error && std::exchange(may_draw_again, false)) {
      device.run(executor, rig.prepare(++seed, placement));
      verdict = rig.judge(scale);
    }
    if (!verdict.flaw.empty()) {
      if (&placement != placements.data()) verdict.flaw += ", with pointers of scalar alignment";
      return verdict;
    }
    worst.error = std::max(worst.error, verdict.error);
    worst.doubt = verdict.doubt;
  }
  return worst;
}

}  // namespace fftune
