#include "tuner/commands/tuning/campaign.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <sstream>

#include "harness/worker/process.hpp"
#include "kernels/staleness.hpp"
#include "reports/report.hpp"
#include "runtime/support/failure.hpp"
#include "tuner/commands/files/export.hpp"
#include "tuner/workloads/workload_list.hpp"

namespace fftune {
namespace {

// Of a budget. Verifying gets half of what tuning leaves, and the bench all but a reserve for the report.
constexpr double kTuningShare = 0.65;
constexpr double kReserveSeconds = 1;

// Its output joins our progress on standard error.
bool run_step(std::vector<std::string> command, const TuneOptions& options, double seconds) {
  if (seconds <= 0) {
    std::cerr << "The budget leaves no time to " << command[1] << ".\n";
    return true;
  }
  command.push_back(fmt::format("--device={}", options.device));
  if (std::isfinite(options.budget_seconds)) command.push_back(fmt::format("--budget={}", seconds));
  return Process(command, -1, STDERR_FILENO).wait() == 0;
}

std::vector<std::string> with_claim(std::vector<std::string> command, const ClaimOptions& claim) {
  constexpr std::array kWhenBusy{"refuse", "wait", "share"};
  command.push_back(fmt::format("--when-busy={}", kWhenBusy.at(static_cast<size_t>(claim.when_busy))));
  if (!claim.lock_dir.empty()) command.push_back("--lock-dir=" + claim.lock_dir.string());
  if (claim.lock_clocks) command.emplace_back("--lock-clocks");
  return command;
}

}  // namespace

int run_campaign(TuneOptions options, const std::filesystem::path& folder,
                 const std::filesystem::path& command, std::ostream& out) {
  const Deadline deadline = after(options.budget_seconds - kReserveSeconds);
  // Read once, since a file may be a pipe, and before anything is created.
  const std::vector<Workload> workloads = resolve_workloads(options.workloads);
  options.workloads.clear();
  for (const Workload& workload : workloads) options.workloads.push_back(to_string(workload));
  std::filesystem::create_directories(folder);
  options.db = folder / "fftune.db";
  const std::filesystem::path table = folder / "plans.fftune";
  const bool measured = options.rehearse.empty();
  if (measured) options.budget_seconds *= kTuningShare;

  std::ostringstream summaries;  // the report says it all again
  bool sound = run_tune(options, summaries) == 0;
  bool exported = true;
  try {
    // Asking for a shared GPU or for limits is asking for the plans that come of them.
    const bool marked = options.claim.when_busy == ClaimOptions::WhenBusy::share || !options.limits.empty();
    run_export({.db = options.db,
                .output = table,
                .objective = options.objective == "cold" ? "cold" : "",
                .include_marked = marked},
               std::cerr);
  } catch (const std::runtime_error& error) {
    std::cerr << "fftune: " << error.what() << '\n';
    sound = exported = false;
  }
  if (exported && measured) {
    const std::string table_flag = "--table=" + table.string();
    if (!run_step({command, "verify", table_flag}, options, seconds_until(deadline) / 2)) {
      std::cerr << "fftune: the table failed verification; do not ship it\n";
      sound = false;
    }
    const auto bench =
        with_claim({command, "bench", table_flag, "--db=" + options.db.string()}, options.claim);
    sound = run_step(bench, options, seconds_until(deadline)) && sound;
  }
  ReportOptions report{.db = options.db, .is_stale = is_stale};
  run_report(report, out);
  report.format = "html";
  report.output = folder / "report.html";
  run_report(report, out);
  return sound ? 0 : 1;
}

}  // namespace fftune
