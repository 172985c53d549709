#include "probe/checks/twins.hpp"

#include <fmt/format.h>

#include <cmath>

#include "probe/checks/stimuli.hpp"
#include "runtime/support/failure.hpp"

namespace fftune {
namespace {

constexpr double kTwinMargin = 8;         // over the twins' distance, which is one draw of a random error
constexpr double kWidestSpread = 2.5e-4;  // beyond it, the bound would let a fault through
constexpr double kF64OverF32 = 0x1p-29;   // of their roundings

// Of one value. By Precision.
constexpr std::array kRoundings{0x1p-24, 0.0, 0x1p-11, 0x1p-8, 0.0};

double relative_error(const Distance& distance) {
  return distance.error_squares == 0 ? 0 : std::sqrt(distance.error_squares / distance.reference_squares);
}

}  // namespace

Workload twin_of(const Workload& workload, Precision precision) {
  Workload twin = without_strides(workload);
  twin.precision = precision;
  twin.inplace = false;
  if (!workload.code) return twin;
  Hooks hooks = *workload.code;
  for (Declared& operand : hooks.operands) {
    if (operand.precision != Precision::boolean) operand.precision = precision;
  }
  twin.code = UserCode(hooks);
  return twin;
}

Twins::Twins(Device& device, const Workload& workload, double scale, uint64_t seed, bool positive)
    : device_(device), workload_(workload), scale_(scale), seed_(seed), positive_(positive) {
  Results rough;
  try {
    exact_ = run(Precision::f64);
    rough = run(Precision::f32);
  } catch (const Failure& failure) {
    if (failure.status() != FFTUNE_ERROR_ARGUMENT) throw;
    doubt_ = "the code compiles in one precision only; write Real and Complex for its types";
    return;
  }
  double squares = 0;
  for (size_t slot = 0; slot < exact_.size(); ++slot) {
    if (!exact_[slot]) continue;
    const Distance distance = device.distance(rough[slot]->view, exact_[slot]->view, 1, 0);
    exact_[slot]->spread = relative_error(distance);
    spread_ = std::isfinite(exact_[slot]->spread) ? std::max(spread_, exact_[slot]->spread) : INFINITY;
    squares += distance.reference_squares;
  }
  if (!std::isfinite(spread_)) {
    doubt_ = "on noise, the code gives values that are not finite";
  } else if (spread_ > kWidestSpread) {
    doubt_ = fmt::format("on noise, the code's results in f32 and f64 differ by {:.1e}", spread_);
  } else if (squares == 0) {
    doubt_ = "on noise, the code gives only zeros";
  }
}

Twins::Results Twins::run(Precision precision) const {
  const Workload twin = twin_of(workload_, precision);
  const auto executor = device_.reference(twin, scale_);
  std::vector memory{device_.allocate(executor->workspace_bytes())};
  Buffers buffers{.workspace = memory[0].get()};
  Results results;
  const std::vector<Operand> originals = workload_.operands();
  for (const Operand& operand : twin.operands()) {
    buffers.set(operand.slot, operand.on_host ? sample_scalar(operand)
                                              : memory.emplace_back(device_.allocate(operand.bytes)).get());
    if (operand.on_host) continue;
    const View view{buffers[operand.slot], operand.precision, operand.rows};
    const Operand& original = *std::ranges::find(originals, operand.slot, &Operand::slot);
    if (operand.access != Access::write)
      device_.fill_noise(view, noise_for(workload_, original, seed_, positive_));
    if (operand.access != Access::read) results[operand.slot] = Written{memory.back(), view};
  }
  device_.run(*executor, buffers);
  return results;
}

Twins::Gap Twins::gap_of(const View& result, size_t slot, double tolerance) const {
  const Written& exact = exact_[slot].value();
  const double amplified =
      kTwinMargin * exact.spread * (workload_.precision == Precision::f64 ? kF64OverF32 : 1);
  const double stored =
      result.precision == workload_.precision ? 0 : kRoundings.at(static_cast<size_t>(result.precision));
  return {relative_error(device_.distance(result, exact.view, 1, 0)),
          std::max(tolerance, amplified) + stored};
}

}  // namespace fftune
