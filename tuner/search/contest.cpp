#include "tuner/search/contest.hpp"

#include <set>

#include "harness/devices/compiler.hpp"
#include "kernels/staleness.hpp"
#include "runtime/support/failure.hpp"
#include "runtime/table/lookup.hpp"
#include "runtime/table/table_search.hpp"

namespace fftune {
namespace {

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

std::optional<Winner> plan_in_use(const Workload& workload, const DeviceLimits& limits,
                                  size_t workspace_limit) {
  const Found found = default_entries(workload, /*with_plans_on_demand=*/true);
  const Lookup lookup =
      look_up(found.entries, workload, limits.model, limits.shared_per_block, false, workspace_limit);
  if (lookup.matches.empty() || !lookup.matches.front().entry->program) return std::nullopt;
  const Entry& entry = *lookup.matches.front().entry;
  const Evidence& evidence = entry.evidence;
  Result result =
      result_for(workload, {Finalist::Of::incumbent, evidence.recipe, entry.program, evidence.error},
                 {evidence.source_digest, evidence.compiler});
  if (const auto recipe = known_recipe(evidence.recipe)) result.description = in_words(*recipe);
  return Winner{{.gpu = limits.model}, result};
}

Result hold_contest(Trials& trials, const Effort& effort, const std::vector<Winner>& incumbents,
                    const std::vector<Recipe>& seeds, const Toolchain& toolchain) {
  const Workload& workload = trials.workload();
  const Built pointwise = workload.code ? trials.build_pointwise() : Built{};
  if (workload.code && !pointwise.program) return failure(workload, pointwise.refusal.reason);
  std::vector<Finalist> finalists;
  std::vector<Result> results;  // what each one's win would be
  std::vector<std::string> superseded;
  std::vector<Recipe> renewed;  // those of stale incumbents, which may give as good a plan today

  // An incumbent runs as the very cubins that were stored, whatever has become of their source.
  for (const Winner& incumbent : incumbents) {
    const auto& [run, old] = incumbent;
    const Trial check = old.program ? trials.check(old.recipe, old.program) : Trial{};
    if (check.outcome == Outcome::unmeasured) return failure(workload, "could not measure: " + check.reason);
    if (!run.id.empty()) superseded.push_back(run.id);
    if (check.outcome != Outcome::ok) continue;
    const bool stale = is_stale(to_entry(incumbent));
    finalists.push_back(
        {stale ? Finalist::Of::stale_incumbent : Finalist::Of::incumbent, old.recipe, old.program});
    results.push_back(old);
    if (const auto recipe = known_recipe(old.recipe); recipe && stale) renewed.push_back(*recipe);
  }

  const DeviceLimits& limits = trials.limits();
  const SearchSpace space{workload, limits,
                          rank_decompositions(workload, limits, effort.looks(), effort.every_family), seeds};
  const Ruling ruling = search_and_race(trials, space, effort, finalists, renewed);
  if (!ruling.failure.empty()) return failure(workload, ruling.failure);

  Result result = ruling.number < results.size() ? results[ruling.number]
                  : ruling.winner.program        ? our_result(trials, ruling.winner, toolchain)
                                                 : result_for(workload, ruling.winner, toolchain);
  result.complete = !trials.cut_short() && !trials.missed_some();
  result.time_us = ruling.time_us;
  result.cufft_us = ruling.baseline_us;
  result.conditions = ruling.conditions;
  result.supersedes = superseded;
  if (!result.program) result.pointwise = pointwise.program;
  if (!result.program)
    result.note = ruling.none_of_ours.empty() ? "none of our plans clearly beat it" : ruling.none_of_ours;
  return result;
}

Result rehearse(Trials& trials, const Effort& effort, const Toolchain& toolchain) {
  const Workload& workload = trials.workload();
  const std::vector<RankedDecomposition> ranking =
      rank_decompositions(workload, trials.limits(), effort.looks(), effort.every_family);
  const Built pointwise = workload.code ? trials.build_pointwise() : Built{};
  if (workload.code && !pointwise.program) return failure(workload, pointwise.refusal.reason);
  const auto left_to_cufft = [&](const std::string& why) {
    Result result = result_for(workload, {Finalist::Of::cufft, kCufftRecipe}, toolchain);
    result.note = why;
    result.pointwise = pointwise.program;
    return result;
  };
  if (ranking.empty()) return left_to_cufft(why_none_ranks(workload, trials.limits()));
  std::vector<Finalist> passed;
  std::set<std::string> families;
  for (size_t p = 0; p < ranking.size(); ++p) {
    const bool new_family = families.insert(ranking[p].decomposition.family).second;
    if ((passed.empty() && p < kRehearsalTries) || (effort.every_family && new_family)) {
      std::ranges::move(trials.check({ranking[p].favourite()}, kHostArchitecture),
                        std::back_inserter(passed));
    }
  }
  if (passed.empty() && trials.last_rejection().starts_with(kUndecided))
    return left_to_cufft("no candidate passed: " + trials.last_rejection());
  if (passed.empty()) return failure(workload, "no candidate passed: " + trials.last_rejection());
  return our_result(trials, passed.front(), toolchain);
}

}  // namespace fftune
