#include "tuner/contest.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "kernels/staleness.hpp"
#include "tuner/search.hpp"

namespace fftune {
namespace {

constexpr const char* kCufft = "cufft";
constexpr double kClearWin = 0.98;  // of cuFFT's time; less is within the noise between runs
constexpr size_t kRehearsalTries = 3;

Result result_for(const Workload& workload, const Contender& contender, const Toolchain& toolchain) {
  return {.workload = workload,
          .status = contender.program ? Status::tuned : Status::cufft,
          .complete = true,
          .family = family_name(contender.recipe),
          .recipe = contender.recipe,
          .error = contender.error,
          .source_digest = toolchain.source_digest,
          .compiler = toolchain.compiler,
          .program = contender.program};
}

Result our_result(const Trials& trials, const Contender& contender, const Toolchain& toolchain) {
  const Recipe recipe = parse_recipe(contender.recipe);
  Result result = result_for(trials.workload(), contender, toolchain);
  result.description = in_words(recipe);
  result.source_digest = draft_program(trials.workload(), recipe, trials.limits(), Alignments::all).digest();
  return result;
}

Result failure(const Workload& workload, std::string note) {
  return {.workload = workload, .status = Status::failed, .note = std::move(note)};
}

double worst_us(const Trials::Standing& standing) {
  return standing.worst.outcome == Outcome::ok ? standing.worst.samples.median_us() : INFINITY;
}

}  // namespace

Result hold_contest(Trials& trials, const Effort& effort, const std::vector<Winner>& incumbents,
                    const std::vector<Recipe>& seeds, const Toolchain& toolchain) {
  const Workload& workload = trials.workload();
  std::vector<Contender> contenders;
  std::vector<Result> results;  // what each contender's win would be
  std::vector<std::string> superseded;
  std::vector<bool> stale;  // of each incumbent

  // An incumbent runs as the very cubins that were stored, whatever has become of their source.
  for (const Winner& incumbent : incumbents) {
    const auto& [run, old] = incumbent;
    const Attempt check = old.program ? trials.check(old.recipe, old.program) : Attempt{};
    if (check.outcome == Outcome::unmeasured) return failure(workload, "could not measure: " + check.reason);
    superseded.push_back(run.id);
    if (check.outcome != Outcome::ok) continue;
    contenders.push_back({old.recipe, old.program, check.error.value_or(0)});
    results.push_back(old);
    stale.push_back(is_stale(to_entry(incumbent)));
  }

  const std::vector<Prospect> prospects = rank_prospects(workload, trials.limits(), effort);
  if (!prospects.empty()) {
    for (const Contender& finalist : trials.check(search(trials, prospects, seeds, effort))) {
      contenders.push_back(finalist);
      results.push_back(our_result(trials, finalist, toolchain));
    }
  }
  const size_t our_count = contenders.size();
  const std::string none_of_ours = prospects.empty()
                                       ? no_prospects_reason(workload)
                                       : "none of our finalists passed: " + trials.last_rejection();

  const Attempt fallback = trials.check(kCufft, std::nullopt);
  if (fallback.outcome == Outcome::ok) {
    contenders.push_back({kCufft, std::nullopt, fallback.error.value_or(0)});
    results.push_back(result_for(workload, contenders.back(), toolchain));
  } else if (our_count == 0) {
    return failure(workload, fmt::format("{}; and cuFFT failed: {}", none_of_ours, fallback.reason));
  }

  std::string conditions;
  const std::vector<Trials::Standing> standings = trials.race(contenders, conditions);
  for (const Trials::Standing& standing : standings) {
    if (standing.worst.outcome == Outcome::unmeasured)
      return failure(workload, "could not measure: " + standing.worst.reason);
  }
  const auto score = [&](size_t c) {
    // Between equals, a plan from the current source replaces a stale one.
    return worst_us(standings[c]) * (c == our_count ? kClearWin : c < stale.size() && stale[c] ? 1.005 : 1);
  };
  size_t best = 0;
  for (size_t c = 1; c < contenders.size(); ++c) {
    if (score(c) < score(best)) best = c;
  }
  for (const Attempt* needed : {&standings[best].worst, &standings.back().objective}) {
    if (needed->outcome != Outcome::ok) return failure(workload, "could not measure: " + needed->reason);
  }

  Result result = results[best];
  result.complete = !trials.cut_short();
  result.time_us = standings[best].objective.samples.median_us();
  result.cufft_us = standings.back().objective.samples.median_us();
  result.conditions = conditions;
  result.supersedes = superseded;
  if (!result.program) result.note = our_count == 0 ? none_of_ours : "none of our plans clearly beat it";
  return result;
}

Result rehearse(Trials& trials, const Effort& effort, const Toolchain& toolchain) {
  const Workload& workload = trials.workload();
  const std::vector<Prospect> prospects = rank_prospects(workload, trials.limits(), effort);
  if (prospects.empty()) {
    Result result = result_for(workload, {kCufft}, toolchain);
    result.note = no_prospects_reason(workload);
    return result;
  }
  std::vector<Contender> passed;
  std::set<std::string> families;
  for (size_t p = 0; p < prospects.size(); ++p) {
    const bool new_family = families.insert(prospects[p].decomposition.family).second;
    if ((passed.empty() && p < kRehearsalTries) || (effort.every_family && new_family)) {
      for (const Contender& contender : trials.check({prospects[p].favourite()})) passed.push_back(contender);
    }
  }
  if (passed.empty()) return failure(workload, "no candidate passed: " + trials.last_rejection());
  return our_result(trials, passed.front(), toolchain);
}

}  // namespace fftune
