#include "probe/checks/validation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "runtime/fallback/cufft_plan.hpp"
#include "runtime/fallback/unfused.hpp"
#include "runtime/support/failure.hpp"

namespace fftune {
namespace {

constexpr size_t kGuardBytes = size_t{64} << 10;
constexpr int kNanByte = 0xff;
constexpr int kGuardByte = 0x7f;  // a huge number, so that reading a guard spoils the result too
constexpr int64_t kChunkPoints = int64_t{1} << 25;

Workload reference_chunk(Workload workload) {
  workload.precision = Precision::f64;
  workload.inplace = false;
  workload.batch =
      std::clamp<int64_t>(kChunkPoints / sequence_transform(workload).points(), 1, workload.batch);
  return without_strides(workload);
}

// The fallback stages the spectrum, cuFFT's work area is about as large, and the baseline may copy the input.
size_t memory_to_run(const Workload& workload) {
  size_t bytes = 3 * std::max(workload.bytes(workload.spectrum()), workload.bytes(workload.input()));
  if (workload.walled()) bytes = std::max(bytes, 3 * workload.bytes(sequence_transform(workload).output()));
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
  for (const Operand& operand : operands_)
    arrays_.push_back(allocate(operand.array == arrays_.size() ? operand.bytes : 0));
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

// Sets the output's values to NaN first. In place, the spectrum covers the signal and its padding.
uint64_t Rig::gap_checksum() {
  const Rows rows = workload_.inplace && workload_.inverse() ? workload_.input() : workload_.output();
  device_.fill_noise({output().data, workload_.precision, rows}, {.mean = NAN});
  return output_checksum();
}

Noise Rig::noise_of(size_t operand) const {
  const Operand& of = operands_[operand];
  return of.shared() ? factor_noise(seed_, of.precision)
                     : Noise{.seed = seed_, .precision = of.precision, .layout = of.rows};
}

Buffers Rig::prepare(uint64_t seed, const Placement& placement) {
  seed_ = seed;
  reset(workspace_, placement.workspace);
  for (size_t o = 0; o < arrays_.size(); ++o) reset(arrays_[o], placement.operands[o]);
  if (workload_.strided()) {
    // Unlike the input's gaps, so that a copy of those shows.
    device_.fill_bytes(arrays_[kOutput].data, kGuardByte, arrays_[kOutput].bytes);
    gap_checksum_ = gap_checksum();
  }
  Buffers buffers{.workspace = workspace_.data};
  for (size_t o = 0; o < operands_.size(); ++o) {
    const Operand& operand = operands_[o];
    Guarded& array = arrays_[operand.array];
    buffers.set(o, array.data);
    if (operand.access != Access::write)
      device_.fill_noise({array.data, operand.precision, operand.rows}, noise_of(o));
    if (operand.access == Access::read) array.contents = device_.checksum(array.data, array.bytes);
  }
  return buffers;
}

uint64_t Rig::output_checksum() { return device_.checksum(output().data, output().bytes); }

const double* Rig::expected(int64_t first_item) {
  if (!expected_) expected_ = device_.allocate(chunk_.bytes(chunk_.output()));
  if (expected_for_ != std::pair(seed_, first_item)) {
    const auto reference = device_.reference(chunk_);
    std::vector memory{device_.allocate(reference->workspace_bytes())};
    Buffers buffers{.out = expected_.get(), .workspace = memory[0].get()};
    for (const Operand& operand : chunk_.operands()) {
      if (operand.access == Access::write) continue;
      const View view{memory.emplace_back(device_.allocate(operand.bytes)).get(), operand.precision,
                      operand.rows};
      Noise noise = noise_of(operand.array);
      if (!operand.shared()) noise.first = view.rows.scalars() / chunk_.batch * first_item;
      device_.fill_noise(view, noise);
      buffers.set(operand.array, view.data);
    }
    device_.run(*reference, buffers);
    expected_for_ = {seed_, first_item};
  }
  return reinterpret_cast<const double*>(expected_.get());
}

Verdict Rig::judge(double scale) {
  if (guard_checksum(workspace_) != workspace_.guards) return {"it wrote outside the workspace"};
  for (size_t o = 0; o < operands_.size(); ++o) {
    const Guarded& array = arrays_[o];
    if (guard_checksum(array) != array.guards) return {fmt::format("it wrote outside {}", operands_[o].name)};
    if (operands_[o].access == Access::read && device_.checksum(array.data, array.bytes) != array.contents)
      return {fmt::format("it changed {}", operands_[o].name)};
  }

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
    distance.merge(device_.distance(part, expected(first), scale, tolerance.relative));
    count += static_cast<double>(part.rows.scalars());
  }
  if (workload_.strided() && gap_checksum() != gap_checksum_) return {"it wrote to a gap in the output"};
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
  const uint64_t seed = std::random_device{}();
  const int scalar = scalar_bytes(workload.precision);
  Verdict worst;
  std::vector<Placement> placements{{}, {.workspace = scalar}};
  placements[1].operands.fill(scalar);
  for (size_t o = kOutput + 1; o < workload.operands().size(); ++o)
    placements.emplace_back().operands[o] = scalar;
  for (const Placement& placement : placements) {
    device.run(executor, rig.prepare(seed, placement));
    Verdict verdict = rig.judge(scale);
    if (!verdict.flaw.empty()) {
      if (&placement != placements.data()) verdict.flaw += ", with pointers of scalar alignment";
      return verdict;
    }
    worst.error = std::max(worst.error, verdict.error);
  }
  return worst;
}

}  // namespace fftune
