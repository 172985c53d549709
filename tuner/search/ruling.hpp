// Who wins a workload's final race.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace fftune {

struct Finish {
  enum class Of : int { challenger, incumbent, stale_incumbent, cufft };

  Of of = Of::challenger;
  double objective_us = INFINITY;  // where it has no time
  double worst_us = INFINITY;      // over the protocols that it was timed by
};

// The least worst time wins, but a plan that a user has is not traded for one that is slower at the
// objective. Within the noise between runs, cuFFT keeps a workload and a stale plan gives way.
inline size_t winner_of(const std::vector<Finish>& race) {
  using enum Finish::Of;
  constexpr double kNoise = 1.02;
  double bar = INFINITY;
  for (const auto& [of, objective_us, worst_us] : race) {
    if (of == incumbent && std::isfinite(worst_us)) bar = std::min(bar, objective_us);
    if (of == stale_incumbent && std::isfinite(worst_us)) bar = std::min(bar, kNoise * objective_us);
  }
  const auto score = [&](const Finish& one) -> double {
    if (one.objective_us > bar) return INFINITY;
    return one.worst_us * (one.of == cufft ? 1 / kNoise : one.of == stale_incumbent ? kNoise : 1);
  };
  return std::ranges::min_element(race, {}, score) - race.begin();
}

}  // namespace fftune
