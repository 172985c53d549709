#include "kernels/recipe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernels/emit/kernel.hpp"
#include "kernels/schedule/tiling.hpp"
#include "runtime/support/failure.hpp"
#include "runtime/support/text.hpp"

namespace fftune {
namespace {

const Family& family_of(const std::string& decomposition) {
  const auto family = std::ranges::find(families(), family_name(decomposition), &Family::name);
  if (family == families().end()) refuse(fmt::format("there is no family '{}'", family_name(decomposition)));
  return *family;
}

// What the fast kernel needs of the operand in this slot, if that is more than a scalar's alignment; else 0.
int alignment_needed(const Pass& pass, const Schedule& schedule, size_t slot) {
  int bytes = 0;
  for (const Place place : pass.places()) {
    const Port& port = pass.port(place);
    if (slot < kFirstDeclared && !port.real &&
        port.buffer.role == std::array{Role::input, Role::output, Role::factors}.at(slot))
      bytes = std::max(bytes, place == Place::sink && schedule.bulk ? kBulkAlignment : pass.bytes(port));
    for (size_t o = 0; port.hook && o < port.hook->operands.size(); ++o) {
      const Operand& operand = port.hook->operands[o];
      if (operand.slot == slot && operand.width == 2 && !operand.on_host) bytes = operand.element_bytes();
    }
  }
  return bytes;
}

}  // namespace

std::string to_string(const Recipe& recipe) {
  std::string text = recipe.decomposition;
  for (const Schedule& schedule : recipe.schedules) text += " | " + to_string(schedule);
  return text;
}

Recipe parse_recipe(std::string_view text) {
  const auto parts = split(text, '|');
  Recipe recipe{std::string(parts[0].substr(0, parts[0].find_last_not_of(' ') + 1))};
  for (size_t i = 1; i < parts.size(); ++i) recipe.schedules.push_back(parse_schedule(parts[i]));
  return recipe;
}

std::string in_words(const Recipe& recipe) {
  std::string text = fmt::format("{}: {}.", recipe.decomposition, family_of(recipe.decomposition).summary);
  int number = 0;
  for (const Schedule& schedule : recipe.schedules) {
    std::vector<std::string> stages;
    for (const auto& stage : schedule.stages) {
      std::vector<std::string> radices;
      for (const auto& [axis, length, convolution] : stage)
        radices.push_back(
            fmt::format("{} along {}{}", length, axis, convolution.empty() ? "" : " as a convolution"));
      if (!stage.empty()) stages.push_back(fmt::format("{}", fmt::join(radices, " with ")));
    }
    text += fmt::format(" Pass {} ({} threads{}): {}{}.", ++number, schedule.threads,
                        schedule.bulk ? ", bulk copy" : "",
                        !stages.empty()                               ? "radix "
                        : recipe.decomposition.ends_with(kLoneMiddle) ? "the middle"
                                                                      : "a transpose",
                        fmt::join(stages, ", then "));
  }
  if (recipe.chunked())
    text += fmt::format(" The passes run together, on chunks of {} of the batch.", recipe.schedules[0].chunk);
  return text;
}

Decomposition decomposition_named(const Workload& workload, const std::string& name,
                                  const DeviceLimits& limits) {
  for (Decomposition& found : decompositions(family_of(name), workload, limits)) {
    if (found.name() == name) return found;
  }
  refuse(fmt::format("'{}' does not apply to {}", name, to_string(workload)));
}

Decomposition decomposition_of(const Workload& workload, const Recipe& recipe, const DeviceLimits& limits) {
  Decomposition found = decomposition_named(workload, recipe.decomposition, limits);
  if (found.passes.size() == recipe.schedules.size()) return found;
  refuse(fmt::format("'{}' does not apply to {}", recipe.decomposition, to_string(workload)));
}

Draft draft_program(const Workload& workload, const Recipe& recipe, const DeviceLimits& limits,
                    Alignments alignments) {
  const Decomposition decomposition = decomposition_of(workload, recipe, limits);
  const int scalar = scalar_bytes(workload.precision);
  const bool chunked = recipe.chunked();
  if (chunked && !decomposition.can_be_chunked)
    refuse(fmt::format("'{}' cannot run in chunks", recipe.decomposition));
  if (decomposition.workspace_bytes(workload.batch, recipe.schedules[0].chunk, recipe.schedules[0].overlap) >
      limits.workspace_limit)
    refuse(fmt::format("the recipe's workspace exceeds the limit of {} bytes", limits.workspace_limit));
  Draft draft{{.workspace_per_item = decomposition.workspace_per_item}};
  for (const bool aligned : {true, false}) {
    if (!aligned && alignments == Alignments::natural) break;
    Variant& variant = draft.program.variants.emplace_back(
        Variant{std::vector(workload.code ? kFirstDeclared : workload.operands().size(), scalar)});
    if (workload.code) variant.alignments.resize(kFirstDeclared + workload.code->operands.size(), 1);
    const auto add = [&](Kernel kernel) {
      draft.kernels.push_back(std::move(kernel.source));
      variant.steps.push_back(std::move(kernel.step));
    };
    for (size_t p = 0; p < decomposition.passes.size(); ++p) {
      const Pass& pass = decomposition.passes[p];
      const Schedule& schedule = recipe.schedules[p];
      if (schedule.stages.empty()) continue;
      int most = 0;
      for (size_t o = 0; o < variant.alignments.size(); ++o) {
        const int needed = alignment_needed(pass, schedule, o);
        most = std::max(most, needed);
        if (aligned) variant.alignments[o] = std::max(variant.alignments[o], needed);
      }
      if (!chunked) add(emit_kernel(pass, schedule, limits, aligned || most == 0));
    }
    if (chunked) add(emit_chunked_kernel(decomposition.passes, recipe.schedules, limits, aligned));
  }
  return draft;
}

}  // namespace fftune
