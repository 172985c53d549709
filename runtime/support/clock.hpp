#pragma once

#include <algorithm>
#include <chrono>

namespace fftune {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;

constexpr Deadline kNever = Deadline::max();

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

inline double seconds_until(Deadline deadline) { return -seconds_since(deadline); }

inline Deadline after(double seconds) {
  constexpr double kAsGoodAsNever = 1e9;
  if (seconds >= kAsGoodAsNever) return kNever;
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

}  // namespace fftune
