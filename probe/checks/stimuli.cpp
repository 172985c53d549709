#include "probe/checks/stimuli.hpp"

#include <cmath>

#include "probe/checks/device.hpp"

namespace fftune {

Noise noise_for(const Workload& workload, const Operand& operand, uint64_t seed, bool positive) {
  if (operand.slot == kFactors) return factor_noise(seed, operand.precision);
  Noise noise{.seed = seed, .precision = operand.precision, .layout = operand.rows};
  if (operand.slot >= kFirstDeclared) noise.seed = scramble(seed + operand.slot);
  if (workload.code && positive && operand.width == 1) noise.mean = 0.75, noise.amplitude = 0.5;
  return noise;
}

void* sample_scalar(const Operand& operand) {
  using Pair = std::array<double, 2>;
  constexpr size_t kPrecisions = static_cast<size_t>(Precision::boolean) + 1;
  static std::array all = [] {
    std::array<std::array<Pair, kMaxOperands>, kPrecisions> pairs{};
    for (size_t p = 0; p < kPrecisions; ++p) {
      for (size_t slot = 0; slot < kMaxOperands; ++slot) {
        const View view{pairs[p][slot].data(), static_cast<Precision>(p), {1, 2, 2}};
        view.set(0, static_cast<double>(8 + slot * 5 % 8) / 32);
        view.set(1, 0.125);
      }
    }
    return pairs;
  }();
  return all[static_cast<size_t>(operand.precision)][operand.slot].data();
}

double usual_scale(const Workload& workload) {
  if (!workload.code) return 1;
  const auto points = static_cast<double>(workload.points());
  return 0.75 / (workload.is_filter() ? points : std::sqrt(points));
}

}  // namespace fftune
