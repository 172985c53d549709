#include "probe/search/race.hpp"

namespace fftune {

using enum Finalist::Of;

size_t winner_of(const std::vector<Finish>& race) {
  constexpr double kNoise = 1.02;  // between runs
  double bar = INFINITY;
  for (const auto& [of, objective_us, worst_us, cold_us] : race) {
    if (of == incumbent && std::isfinite(worst_us)) bar = std::min(bar, objective_us);
    if (of == stale_incumbent && std::isfinite(worst_us)) bar = std::min(bar, kNoise * objective_us);
  }
  const auto score = [&](const Finish& one) -> double {
    if (one.objective_us > bar) return INFINITY;
    return one.worst_us * (one.of == cufft ? kClearWin : one.of == stale_incumbent ? kNoise : 1);
  };
  const Finish& fastest = *std::ranges::min_element(race, {}, score);
  const auto cold = [&](const Finish& one) -> double {
    const bool tied = one.of != stale_incumbent && one.worst_us <= kTie * fastest.worst_us &&
                      one.objective_us <= kTie * std::min(bar, fastest.objective_us);
    return tied ? one.cold_us : INFINITY;
  };
  const Finish& coldest = *std::ranges::min_element(race, {}, cold);
  const bool decides = std::isfinite(fastest.cold_us) && kClearlyColder * cold(coldest) < fastest.cold_us;
  return (decides ? &coldest : &fastest) - race.data();
}

Ruling search_and_race(Trials& trials, const SearchSpace& space, const Effort& effort,
                       std::vector<Finalist> incumbents, const std::vector<Recipe>& renewed) {
  std::vector<Finalist> finalists = std::move(incumbents);
  if (!space.ranking.empty()) {
    std::vector<Recipe> recipes = search(space, effort, std::bind_front(&Trials::screen, &trials),
                                         trials.minds_cold() && effort.steps > 1
                                             ? ColdScreen(std::bind_front(&Trials::screen_cold, &trials))
                                             : nullptr);
    for (const Recipe& recipe : renewed) {
      if (std::ranges::count(recipes, recipe) == 0) recipes.push_back(recipe);
    }
    std::ranges::move(trials.check(recipes), std::back_inserter(finalists));
  }
  Ruling ruling;
  if (finalists.empty()) {
    ruling.none_of_ours = space.ranking.empty() ? why_none_ranks(space.workload, space.limits)
                                                : "no candidate passed: " + trials.last_rejection();
  }
  if (const Trial fallback = trials.check(kCufftRecipe, std::nullopt); fallback.outcome == Outcome::ok) {
    finalists.push_back({cufft, kCufftRecipe, std::nullopt, fallback.error.value_or(0)});
  } else if (finalists.empty()) {
    return {ruling.none_of_ours + "; and cuFFT failed: " + fallback.reason};
  }

  const std::vector<Trials::Times> times = trials.race(finalists, ruling.conditions);
  for (const Trials::Times& timed : times) {
    if (timed.worst.outcome == Outcome::unmeasured) return {"could not measure: " + timed.worst.reason};
  }
  std::vector<Finish> race(finalists.size());
  for (size_t f = 0; f < race.size(); ++f)
    race[f] = {finalists[f].of, microseconds(times[f].objective), microseconds(times[f].worst),
               times[f].cold_us};
  ruling.number = winner_of(race);
  for (const Trial* needed : {&times[ruling.number].worst, &times.back().objective}) {
    if (needed->outcome != Outcome::ok) return {"could not measure: " + needed->reason};
  }
  ruling.winner = finalists[ruling.number];
  ruling.time_us = race[ruling.number].objective_us;
  ruling.baseline_us = microseconds(times.back().objective);
  const bool timed_fallback = race.back().of == cufft && std::isfinite(race.back().objective_us);
  ruling.fallback_us = timed_fallback ? race.back().objective_us : ruling.baseline_us;
  return ruling;
}

}  // namespace fftune
