#include "tuner/search/contest.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "kernels/staleness.hpp"
#include "probe/search/search.hpp"
#include "runtime/support/failure.hpp"
#include "runtime/table/lookup.hpp"
#include "runtime/table/table_search.hpp"
#include "tuner/search/ruling.hpp"

namespace fftune {
namespace {

constexpr const char* kCufft = "cufft";
constexpr size_t kRehearsalTries = 3;

Result result_for(const Workload& workload, const Finalist& finalist, const Toolchain& toolchain) {
  return {.workload = workload,
          .status = finalist.program ? Status::tuned : Status::cufft,
          .complete = true,
          .family = family_name(finalist.recipe),
          .recipe = finalist.recipe,
          .error = finalist.error,
          .source_digest = toolchain.source_digest,
          .compiler = toolchain.compiler,
          .program = finalist.program};
}

Result our_result(const Trials& trials, const Finalist& finalist, const Toolchain& toolchain) {
  const Recipe recipe = parse_recipe(finalist.recipe);
  Result result = result_for(trials.workload(), finalist, toolchain);
  result.description = in_words(recipe);
  result.source_digest = draft_program(trials.workload(), recipe, trials.limits(), Alignments::all).digest();
  return result;
}

Result failure(const Workload& workload, std::string note) {
  return {.workload = workload, .status = Status::failed, .note = std::move(note)};
}

}  // namespace

std::optional<Recipe> known_recipe(const std::string& text) {
  try {
    Recipe recipe = parse_recipe(text);
    in_words(recipe);  // throws for an unknown family
    return recipe;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

std::optional<Winner> plan_in_use(const Workload& workload, const DeviceLimits& limits) {
  const Found found = default_entries(workload, /*with_plans_on_demand=*/true);
  const Lookup lookup = look_up(found.entries, workload, limits.model, limits.shared_per_block, false);
  if (lookup.matches.empty() || !lookup.matches.front().entry->program) return std::nullopt;
  const Entry& entry = *lookup.matches.front().entry;
  const Evidence& evidence = entry.evidence;
  Result result = result_for(workload, {evidence.recipe, entry.program, evidence.error},
                             {evidence.source_digest, evidence.compiler});
  if (const auto recipe = known_recipe(evidence.recipe)) result.description = in_words(*recipe);
  return Winner{{.gpu = limits.model}, result};
}

Result hold_contest(Trials& trials, const Effort& effort, const std::vector<Winner>& incumbents,
                    const std::vector<Recipe>& seeds, const Toolchain& toolchain) {
  const Workload& workload = trials.workload();
  std::vector<Finalist> finalists;
  std::vector<Result> results;  // what each finalist's win would be
  std::vector<std::string> superseded;
  std::vector<Finish> race;
  std::vector<Recipe> renewed;  // those of stale incumbents, which may give as good a plan today

  // An incumbent runs as the very cubins that were stored, whatever has become of their source.
  for (const Winner& incumbent : incumbents) {
    const auto& [run, old] = incumbent;
    const Trial check = old.program ? trials.check(old.recipe, old.program) : Trial{};
    if (check.outcome == Outcome::unmeasured) return failure(workload, "could not measure: " + check.reason);
    if (!run.id.empty()) superseded.push_back(run.id);
    if (check.outcome != Outcome::ok) continue;
    finalists.push_back({old.recipe, old.program, check.error.value_or(0)});
    results.push_back(old);
    const bool stale = is_stale(to_entry(incumbent));
    race.push_back({stale ? Finish::Of::stale_incumbent : Finish::Of::incumbent});
    if (const auto recipe = known_recipe(old.recipe); recipe && stale) renewed.push_back(*recipe);
  }

  const std::vector<RankedDecomposition> ranking =
      rank_decompositions(workload, trials.limits(), effort.looks(), effort.every_family);
  if (!ranking.empty()) {
    const Screen screen = [&](Scope scope, const std::vector<Recipe>& recipes) {
      return trials.screen(scope == Scope::pass ? Phase::pass : Phase::plan, recipes);
    };
    std::vector<Recipe> recipes = search({workload, trials.limits(), ranking, seeds}, effort, screen);
    for (const Recipe& recipe : renewed) {
      if (std::ranges::count(recipes, recipe) == 0) recipes.push_back(recipe);
    }
    for (const Finalist& finalist : trials.check(recipes)) {
      race.push_back({Finish::Of::challenger});
      finalists.push_back(finalist);
      results.push_back(our_result(trials, finalist, toolchain));
    }
  }
  const size_t our_count = finalists.size();
  const std::string none_of_ours =
      ranking.empty() ? why_none_ranks(workload) : "none of our finalists passed: " + trials.last_rejection();

  const Trial fallback = trials.check(kCufft, std::nullopt);
  if (fallback.outcome == Outcome::ok) {
    race.push_back({Finish::Of::cufft});
    finalists.push_back({kCufft, std::nullopt, fallback.error.value_or(0)});
    results.push_back(result_for(workload, finalists.back(), toolchain));
  } else if (our_count == 0) {
    return failure(workload, fmt::format("{}; and cuFFT failed: {}", none_of_ours, fallback.reason));
  }

  std::string conditions;
  const std::vector<Trials::Times> times = trials.race(finalists, conditions);
  for (const Trials::Times& timed : times) {
    if (timed.worst.outcome == Outcome::unmeasured)
      return failure(workload, "could not measure: " + timed.worst.reason);
  }
  for (size_t f = 0; f < race.size(); ++f)
    race[f] = {race[f].of, microseconds(times[f].objective), microseconds(times[f].worst)};
  const size_t best = winner_of(race);
  for (const Trial* needed : {&times[best].worst, &times.back().objective}) {
    if (needed->outcome != Outcome::ok) return failure(workload, "could not measure: " + needed->reason);
  }

  Result result = results[best];
  result.complete = !trials.cut_short() && !trials.missed_some();
  result.time_us = times[best].objective.samples.median_us();
  result.cufft_us = times.back().objective.samples.median_us();
  result.conditions = conditions;
  result.supersedes = superseded;
  if (!result.program) result.note = our_count == 0 ? none_of_ours : "none of our plans clearly beat it";
  return result;
}

Result rehearse(Trials& trials, const Effort& effort, const Toolchain& toolchain) {
  const Workload& workload = trials.workload();
  const std::vector<RankedDecomposition> ranking =
      rank_decompositions(workload, trials.limits(), effort.looks(), effort.every_family);
  if (ranking.empty()) {
    Result result = result_for(workload, {kCufft}, toolchain);
    result.note = why_none_ranks(workload);
    return result;
  }
  std::vector<Finalist> passed;
  std::set<std::string> families;
  for (size_t p = 0; p < ranking.size(); ++p) {
    const bool new_family = families.insert(ranking[p].decomposition.family).second;
    if ((passed.empty() && p < kRehearsalTries) || (effort.every_family && new_family)) {
      for (const Finalist& finalist : trials.check({ranking[p].favourite()})) passed.push_back(finalist);
    }
  }
  if (passed.empty()) return failure(workload, "no candidate passed: " + trials.last_rejection());
  return our_result(trials, passed.front(), toolchain);
}

}  // namespace fftune
