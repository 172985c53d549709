#pragma once

#include <algorithm>
#include <vector>

namespace fftune {

// 0 for no values.
inline double median(std::vector<double> values) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// Microseconds per call, in the order taken and before any subtraction.
struct Samples {
  std::vector<double> calls;
  std::vector<double> overhead;  // the same measurement without the calls; empty if none is subtracted

  double median_us() const { return median(calls) - median(overhead); }

  bool operator==(const Samples&) const = default;
};

}  // namespace fftune
