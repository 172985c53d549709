#pragma once

#include <tuple>
#include <vector>

#include "kernels/ranking/candidates.hpp"
#include "kernels/recipe.hpp"

namespace fftune {

// A decomposition that fits the device, with the candidates for each of its passes.
struct RankedDecomposition {
  Decomposition decomposition;
  std::vector<std::vector<Candidate>> candidates;
  double cycles = 0;  // predicted for the best of each

  Recipe favourite() const;
  // Its passes then share a kernel, and cannot be timed alone.
  bool chunked() const { return candidates.front().front().schedule.chunk > 0; }
  bool clustered() const { return decomposition.widest().cluster > 1; }
  // The model errs alike for those of one sort.
  auto sort() const {
    return std::tuple(decomposition.family, chunked(), clustered(),
                      decomposition.variant.ends_with(kLoneMiddle));
  }
};

// A decomposition may come several times: as it is, and in chunks. Best predicted first, with at most `count`
// candidates for each pass. Neither these nor their neighbours exceed the limit on workspace, or use a
// feature that is withheld.
std::vector<RankedDecomposition> rank_decompositions(const Workload& workload, const DeviceLimits& limits,
                                                     size_t count, bool every_family);

// The schedules one step away from a recipe's, for one of its passes.
std::vector<Schedule> neighbours(const Decomposition& decomposition, const Recipe& recipe, size_t pass,
                                 int64_t batch, const DeviceLimits& limits);

// Why there are none. Only a limit on workspace makes `limits` matter.
std::string why_none_ranks(const Workload& workload, DeviceLimits limits = {});

}  // namespace fftune
