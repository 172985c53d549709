// Who wins a workload: the search's finalists, the plans that held it before, or cuFFT.
#pragma once

#include <cmath>

#include "probe/search/search.hpp"
#include "probe/search/trials.hpp"

namespace fftune {

constexpr const char* kCufftRecipe = "cufft";

struct Finish {
  Finalist::Of of = Finalist::Of::challenger;
  double objective_us = INFINITY;  // where it has no time
  double worst_us = INFINITY;      // over the protocols that it was timed by
  double cold_us = INFINITY;
};

// The least worst time wins, but a plan that a user has is not traded for one that is slower at the
// objective. cuFFT keeps a workload unless it is clearly beaten, and within the noise a stale plan gives way.
// Of plans that tie with that one, the one that is clearly fastest cold wins.
size_t winner_of(const std::vector<Finish>& race);

struct Ruling {
  std::string failure;  // why there is no winner, if there is none
  Finalist winner;
  size_t number = 0;         // of the winner, where it is an incumbent
  std::string none_of_ours;  // why cuFFT had no rival, if it had none
  double time_us = 0, fallback_us = 0, baseline_us = 0;
  std::string conditions;
};

// Searches, checks what it finds and the `renewed` recipes, and races them with the incumbents and cuFFT.
Ruling search_and_race(Trials& trials, const SearchSpace& space, const Effort& effort,
                       std::vector<Finalist> incumbents = {}, const std::vector<Recipe>& renewed = {});

}  // namespace fftune
