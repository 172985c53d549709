#include "plans_db/records.hpp"

#include <array>

#include "runtime/table/lookup.hpp"

namespace fftune {
namespace {

// These names are part of the database format.
constexpr std::array kPhases{"pass", "plan", "check", "final"};
constexpr std::array kOutcomes{"started", "ok", "rejected", "unmeasured", "compile_error", "fault", "hang"};
constexpr std::array kStatuses{"untuned", "failed", "cufft", "tuned"};

}  // namespace

std::string marks(const Run& run) {
  std::string shared = !run.shared ? "" : run.hot ? "hot GPU" : "shared GPU";
  if (run.limits.empty()) return shared;
  return shared + (run.shared ? ", " : "") +
         (run.limits == kLeanLimits ? "little workspace" : limits_mark(run.limits));
}

Entry to_entry(const Winner& winner) {
  const auto& [run, result] = winner;
  const bool lean = run.limits == kLeanLimits;
  return {.workload = result.workload,
          .gpu = run.gpu,
          .evidence = {.rehearsed = run.rehearsed,
                       .marks = marks(run),
                       .objective = run.objective,
                       .recipe = result.recipe,
                       .note = result.note,
                       .time_us = run.rehearsed ? 0 : result.time_us,
                       .cufft_us = run.rehearsed ? 0 : result.cufft_us,
                       .error = result.error,
                       .driver = run.toolchain.driver,
                       .compiler = result.compiler,
                       .cufft = run.toolchain.cufft,
                       .source_digest = result.source_digest,
                       .limits = lean ? "" : run.limits,
                       .workspace_limit = lean ? lean_workspace(result.workload) : kAnyWorkspace},
          .program = result.status == Status::tuned ? result.program : std::nullopt,
          .pointwise = result.pointwise};
}

std::string to_string(Phase phase) { return kPhases.at(static_cast<size_t>(phase)); }
std::string to_string(Outcome outcome) { return kOutcomes.at(static_cast<size_t>(outcome)); }
std::string to_string(Status status) { return kStatuses.at(static_cast<size_t>(status)); }

}  // namespace fftune
