// Two databases side by side. Clocks and cuFFT differ between runs, so each plan is judged by its speedup
// over the cuFFT of its own run.
#pragma once

#include <string>
#include <vector>

#include "reports/analysis/summary.hpp"

namespace fftune::reports {

enum class Trend : int {
  unmeasured,  // on both sides
  added,       // only this side has a figure
  lost,        // only the other has
  same,        // within the noise
  faster,
  slower,
};

std::string to_string(Trend verdict);

// Two runs of one table differ by more than the samples of either can show. In a mean, most of it cancels.
constexpr double kWorkloadMargin = 0.05;
constexpr double kLeastMargin = 0.02;

struct Difference {
  std::string name;                 // a workload's, or "geomean" for those with a figure on both sides
  double margin = kWorkloadMargin;  // a change within it is noise
  Figure time, other_time;
  Figure speedup, other_speedup;

  Figure change() const { return ratio(speedup, other_speedup); }
  Trend verdict() const;
  bool is_regression() const { return verdict() == Trend::slower || verdict() == Trend::lost; }
};

struct Comparison {
  GpuModel gpu, other_gpu;
  std::vector<Difference> differences;  // the geomean first

  bool can_regress() const;
  bool regressed() const;
};

// Pairs equal GPU models; where the two sides have none in common, each with each.
std::vector<Comparison> compare(const std::vector<GpuSummary>& ours, const std::vector<GpuSummary>& others);

}  // namespace fftune::reports
