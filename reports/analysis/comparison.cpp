#include "reports/analysis/comparison.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace fftune::reports {
namespace {

Comparison compare_gpus(const GpuSummary& ours, const GpuSummary& other) {
  std::map<Workload, Difference> differences;
  for (const Row& row : ours.rows) {
    differences[row.workload].time = row.times.of("plan");
    differences[row.workload].speedup = row.speedup();
  }
  for (const Row& row : other.rows) {
    differences[row.workload].other_time = row.times.of("plan");
    differences[row.workload].other_speedup = row.speedup();
  }
  Comparison comparison{ours.gpu, other.gpu, {{.name = "geomean"}}};
  std::vector<Estimate> speedups;
  std::vector<Estimate> other_speedups;
  for (auto& [workload, difference] : differences) {
    difference.name = to_string(workload);
    comparison.differences.push_back(difference);
    if (!difference.change()) continue;
    speedups.push_back(*difference.speedup);
    other_speedups.push_back(*difference.other_speedup);
  }
  Difference& mean = comparison.differences.front();
  mean.speedup = geometric_mean(speedups);
  mean.other_speedup = geometric_mean(other_speedups);
  if (!speedups.empty()) mean.margin = std::max(kLeastMargin, kWorkloadMargin / std::sqrt(speedups.size()));
  return comparison;
}

}  // namespace

std::string to_string(Trend verdict) {
  constexpr std::array kNames{"unmeasured", "added", "lost", "same", "faster", "slower"};
  return kNames.at(static_cast<size_t>(verdict));
}

Trend Difference::verdict() const {
  if (!other_speedup) return speedup ? Trend::added : Trend::unmeasured;
  if (!speedup) return Trend::lost;
  if (change()->low() > 1 + margin) return Trend::faster;
  return change()->high() < 1 / (1 + margin) ? Trend::slower : Trend::same;
}

bool Comparison::can_regress() const {
  return std::ranges::any_of(differences,
                             [](const Difference& row) { return row.other_speedup.has_value(); });
}

bool Comparison::regressed() const { return std::ranges::any_of(differences, &Difference::is_regression); }

std::vector<Comparison> compare(const std::vector<GpuSummary>& ours, const std::vector<GpuSummary>& others) {
  std::vector<Comparison> comparisons;
  for (const bool equal_only : {true, false}) {
    for (const GpuSummary& our : ours) {
      for (const GpuSummary& other : others) {
        if (!equal_only || our.gpu == other.gpu) comparisons.push_back(compare_gpus(our, other));
      }
    }
    if (!comparisons.empty()) break;
  }
  return comparisons;
}

}  // namespace fftune::reports
