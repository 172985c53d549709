#include "tuner/search/plan_in_use.hpp"

#include "kernels/recipe.hpp"
#include "runtime/support/failure.hpp"
#include "runtime/table/lookup.hpp"
#include "runtime/table/table_search.hpp"

namespace fftune {
namespace {

std::string description_of(const std::string& recipe) {
  try {
    return in_words(parse_recipe(recipe));
  } catch (const Failure&) {
    return {};  // written by another version
  }
}

}  // namespace

std::optional<Winner> plan_in_use(const Workload& workload, const DeviceLimits& limits) {
  const Found found = default_entries(workload, /*with_plans_on_demand=*/true);
  const Lookup lookup = look_up(found.entries, workload, limits.model, limits.shared_per_block, false);
  if (lookup.matches.empty() || !lookup.matches.front().entry->program) return std::nullopt;
  const Entry& entry = *lookup.matches.front().entry;
  const Evidence& evidence = entry.evidence;
  return Winner{{.gpu = limits.model},
                {.workload = workload,
                 .status = Status::tuned,
                 .family = family_name(evidence.recipe),
                 .recipe = evidence.recipe,
                 .description = description_of(evidence.recipe),
                 .error = evidence.error,
                 .source_digest = evidence.source_digest,
                 .compiler = evidence.compiler,
                 .program = entry.program}};
}

}  // namespace fftune
