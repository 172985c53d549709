#include "tuner/search/journal.hpp"

#include "kernels/recipe.hpp"

namespace fftune {

Journal::Journal(SharedStore& shared, const Workload& workload) : shared_(shared), workload_(workload) {
  const std::scoped_lock lock(shared.mutex);
  for (const Trial& trial : shared.store.resumable_trials(shared.run, workload)) remember(trial);
  for (const Trial& trial : shared.store.bans(shared.run, workload)) remember(trial);
}

void Journal::remember(const Trial& trial) {
  if (trial.outcome == Outcome::ok && (trial.phase == Phase::pass || trial.phase == Phase::plan)) {
    timed_[trial.recipe] = trial;
  } else if (bans_its_recipe(trial.outcome)) {
    banned_[trial.recipe] = trial;
  }
}

const Trial* Journal::settled(Phase phase, const std::string& recipe) const {
  if (const auto ban = banned_.find(recipe); ban != banned_.end()) return &ban->second;
  const auto timed = timed_.find(recipe);
  return timed != timed_.end() && timed->second.phase == phase ? &timed->second : nullptr;
}

std::vector<Trial> Journal::begin(Phase phase, const std::vector<std::string>& recipes) {
  std::vector<Trial> trials;
  trials.reserve(recipes.size());
  for (const std::string& recipe : recipes)
    trials.push_back({next_number_++, family_name(recipe), recipe, phase});
  write(trials);
  return trials;
}

void Journal::finish(std::span<Trial> trials, std::span<const Trial> outcomes) {
  for (size_t i = 0; i < trials.size(); ++i) {
    trials[i].outcome = outcomes[i].outcome;
    trials[i].reason = outcomes[i].reason;
    trials[i].error = outcomes[i].error;
    trials[i].samples = outcomes[i].samples;
    remember(trials[i]);
  }
  write(trials);
}

void Journal::write(std::span<const Trial> trials) {
  if (trials.empty()) return;
  const std::scoped_lock lock(shared_.mutex);
  shared_.store.record(shared_.run, workload_, trials);
}

}  // namespace fftune
