#pragma once

#include <functional>
#include <vector>

#include "kernels/ranking/ranked_decompositions.hpp"
#include "probe/search/effort.hpp"
#include "runtime/model/trial.hpp"

namespace fftune {

struct SearchSpace {
  Workload workload;
  DeviceLimits limits;
  std::vector<RankedDecomposition> ranking;
  std::vector<Recipe> seeds;  // recipes that won elsewhere
};

// Microseconds for each recipe, or infinity where there is no time. A recipe for one pass leaves the others
// out, unless it is chunked.
using Screen = std::function<std::vector<double>(Phase phase, const std::vector<Recipe>& recipes)>;

// The same with cold caches, for whole plans that have been screened.
using ColdScreen = std::function<std::vector<double>(const std::vector<Recipe>& recipes)>;

// Plans whose times differ by no more than this are tied, and a cold time that is lower by more than the
// other decides between them.
constexpr double kTie = 1.005, kClearlyColder = 1.02;

// The fastest recipes found, best first and not yet validated. Passes are timed alone, the best are combined
// into plans, and the leading plans walk to their neighbours. With `cold`, the last may be a twin of the best
// whose cache hints suit a cold run better.
std::vector<Recipe> search(const SearchSpace& space, const Effort& effort, const Screen& screen,
                           const ColdScreen& cold = {});

}  // namespace fftune
