#include "planner/planning.hpp"

#include <fmt/format.h>

#include "kernels/embedded.hpp"
#include "planner/local_lab.hpp"
#include "probe/search/race.hpp"
#include "runtime/support/failure.hpp"

namespace fftune {

namespace {

std::vector<Recipe> if_readable(std::string_view recipe) try {
  return std::vector(recipe.empty() ? 0 : 1, parse_recipe(recipe));
} catch (const Failure&) {  // a later release wrote it
  return {};
}

}  // namespace

Entry plan_on_demand(const Workload& workload, Workbench& bench, const Markers& markers,
                     std::string_view rival) {
  LocalLab lab(workload, bench, markers);
  const DeviceLimits& limits = lab.limits();
  const Effort& effort = workload.code ? kOnDemandEffortWithHooks : kOnDemandEffort;
  const SearchSpace space{workload, limits,
                          rank_decompositions(workload, limits, effort.looks(), effort.every_family)};
  if (space.ranking.empty() && limits.workspace_limit == kAnyWorkspace && !workload.code)
    throw Failure(FFTUNE_ERROR_NO_PLAN, why_none_ranks(workload));
  Entry entry{workload, limits.model, bench.versions()};
  Evidence& evidence = entry.evidence;
  evidence.on_demand = true;
  evidence.workspace_limit = limits.workspace_limit;
  evidence.recipe = kCufftRecipe;
  evidence.source_digest = kGeneratorDigest;
  Trials trials(lab, workload, {.brief = true});
  // It is remembered, or each run would seek a plan anew.
  const auto left_to_cufft = [&](const std::string& why) {
    evidence.note = why;
    if (workload.code) entry.pointwise = trials.build_pointwise().program.value();
    return entry;
  };
  if (space.ranking.empty()) return left_to_cufft(why_none_ranks(workload, limits));

  bench.work(lab.part(), [](Device&) {});  // so that nothing is compiled where there is no room to check it
  const Ruling ruling = search_and_race(trials, space, effort, {}, if_readable(rival));
  if (!ruling.failure.empty()) throw Failure(FFTUNE_ERROR_NO_PLAN, ruling.failure);
  if (!ruling.none_of_ours.empty()) {
    if (!workload.code) throw Failure(FFTUNE_ERROR_NO_PLAN, ruling.none_of_ours);
    return left_to_cufft(ruling.none_of_ours);
  }

  entry.program = ruling.winner.program;
  evidence.objective = "warm";
  evidence.recipe = ruling.winner.recipe;
  evidence.time_us = ruling.time_us;
  evidence.cufft_us = ruling.fallback_us;
  evidence.bare_cufft_us = ruling.baseline_us;
  if (!entry.program) return left_to_cufft("in a brief race, none of our plans clearly beat it");
  evidence.error = ruling.winner.error;
  evidence.source_digest =
      draft_program(workload, parse_recipe(evidence.recipe), limits, Alignments::all).digest();
  if (lab.part() != workload)
    evidence.note = fmt::format("checked and timed on {} of its items", lab.part().batch);
  return entry;
}

}  // namespace fftune
