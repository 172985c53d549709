// A bench run's measurements, and the means that follow from them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "reports/analysis/summary.hpp"

namespace fftune::reports {

struct BenchRun {
  Run run;
  std::vector<Measurement> measurements;
  std::map<Workload, Times> times;

  BenchRun(const Store& store, const Run& recorded);
  // Whether any workload has a time for both the plan and the baseline.
  bool compares(const std::string& baseline, const std::string& protocol) const;
};

// The means against cuFFT over all `rows`, if there is a headline run. Then those against each other
// baseline, over the workloads it was timed on, from the first of `newest_first` that has it.
std::vector<Mean> take_means(const std::vector<Row>& rows, const BenchRun* headline,
                             const std::vector<BenchRun>& newest_first);

}  // namespace fftune::reports
