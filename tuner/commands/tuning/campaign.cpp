#include "tuner/commands/tuning/campaign.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <sstream>

#include "harness/worker/process.hpp"
#include "kernels/staleness.hpp"
#include "reports/report.hpp"
#include "runtime/support/text.hpp"
#include "runtime/table/user_plans.hpp"
#include "tuner/commands/files/export.hpp"
#include "tuner/workloads/workload_list.hpp"

namespace fftune {
namespace {

namespace fs = std::filesystem;

// Of a budget. Verifying takes what it needs of the rest, and the bench all but a reserve for the report.
constexpr double kTuningShare = 0.65;
constexpr double kReserveSeconds = 1;
constexpr double kNoTime = 1e-3;

constexpr const char* kDatabase = "fftune.db";
constexpr const char* kTable = "plans.fftune";
// Not *.fftune, which the runtime would read if it were given the folder.
constexpr const char* kUnverifiedTable = "plans.fftune.unverified";

// The steps that need a fresh process.
struct Steps {
  const TuneOptions& options;
  const fs::path& command;
  Deadline deadline;

  bool run(std::vector<std::string> words) const {
    words.insert(words.begin(), command);
    words.push_back(fmt::format("--device={}", options.device));
    if (!options.claim.lock_dir.empty()) words.push_back("--lock-dir=" + options.claim.lock_dir.string());
    if (deadline != kNever)
      words.push_back(fmt::format("--budget={}", std::max(seconds_until(deadline), kNoTime)));
    return Process(words, -1, STDERR_FILENO).wait() == 0;
  }

  bool verify(const fs::path& table) const {
    std::cerr << "Verifying the table\n";
    return run({"verify", "--quiet", "--table=" + table.string()});
  }

  bool bench(const fs::path& table, const fs::path& db) const {
    if (Clock::now() >= deadline) {
      std::cerr << "The budget leaves no time to bench.\n";
      return true;
    }
    std::cerr << "Timing the table beside cuFFT\n";
    constexpr std::array kWhenBusy{"refuse", "wait", "share"};
    std::vector<std::string> words{
        "bench", "--quiet", "--table=" + table.string(), "--db=" + db.string(),
        fmt::format("--when-busy={}", kWhenBusy.at(static_cast<size_t>(options.claim.when_busy)))};
    if (options.claim.lock_clocks) words.emplace_back("--lock-clocks");
    return run(words);
  }
};

// A rehearsal verifies nothing, so the measured plans in its table must be those that were there.
bool adds_no_measured_plan(const Entries& entries, const fs::path& table) {
  const auto measured = [](Entries all) {
    std::erase_if(all, [](const Entry& entry) { return entry.evidence.rehearsed || !entry.unknown.empty(); });
    for (Entry& entry : all) entry.evidence = {};
    return encode_table(all);
  };
  const std::string ours = measured(entries);
  return ours == measured({}) || (fs::exists(table) && ours == measured(read_table(table)));
}

// Throws, and leaves the old table, unless the new one passes.
void replace_table(const Entries& entries, const fs::path& folder, const Steps& steps) {
  const fs::path table = folder / kTable;
  const fs::path unverified = folder / kUnverifiedTable;
  write_atomically(unverified, encode_table(entries));
  const bool rehearsal = !steps.options.rehearse.empty();
  if (rehearsal ? !adds_no_measured_plan(entries, table) : !steps.verify(unverified)) {
    throw std::runtime_error(fmt::format("{} has not passed verification{}, so {} was {}",
                                         unverified.string(),
                                         rehearsal ? ", which its measured plans need" : "", table.string(),
                                         fs::exists(table) ? "left as it was" : "not written"));
  }
  write_table(entries, table, std::cerr);
  fs::remove(unverified);
}

// Verification passes over the entries of other GPU models.
Entries of_the_last_gpu(Entries entries, const fs::path& db) {
  const GpuModel gpu = Store(db, Store::Access::read).runs().back().gpu;
  std::erase_if(entries, [&](const Entry& entry) { return entry.gpu != gpu; });
  return entries;
}

std::string how_to_use(const Campaign& campaign, const Entries& entries) {
  const TuneOptions& tuning = campaign.tuning;
  if (!tuning.rehearse.empty()) return "For plans to use, run this on the card, without --rehearse.";
  if (!tuning.limits.empty()) return "For plans to use, run this without --limits.";
  if (campaign.install) return "The plans are installed, and your programs use them from their next start.";
  const bool marked =
      std::ranges::any_of(entries, [](const Entry& entry) { return !entry.evidence.marks.empty(); });
  return fmt::format("To use the plans in all your programs: {} export --install --db {}{}{}",
                     shell_word(campaign.command), shell_word(campaign.folder / kDatabase),
                     tuning.objective == "cold" ? " --objective cold" : "",
                     marked ? " --include-marked" : "");
}

bool is_worth_contributing(const Entry& entry) {
  return entry.gpu.architecture >= 100 && !entry.evidence.rehearsed && entry.evidence.marks.empty();
}

}  // namespace

int finish_campaign(const Campaign& campaign, Deadline deadline, std::ostream& out) {
  const fs::path& folder = campaign.folder;
  const fs::path db = folder / kDatabase;
  const Steps steps{campaign.tuning, campaign.command, deadline};
  std::string advice = "There are no new plans to use; the reason is above.";
  bool sound = false;
  try {
    // The folder's earlier campaigns keep their entries, whatever this one's objective and marks.
    const Entries entries =
        entries_to_export({.db = db, .include_marked = true, .as_last_tuned = true}, std::cerr);
    replace_table(entries, folder, steps);
    if (campaign.install) install(of_the_last_gpu(entries, db), std::cerr);
    advice = how_to_use(campaign, entries);
    if (std::ranges::any_of(entries, is_worth_contributing)) {
      advice += fmt::format(
          "\nNo table ships for a Blackwell card. To contribute yours, send {} in a pull request, as "
          "docs/campaigns.md describes.",
          (folder / kTable).string());
    }
    sound = !campaign.tuning.rehearse.empty() || steps.bench(folder / kTable, db);
  } catch (const std::runtime_error& error) {
    std::cerr << "fftune: " << error.what() << '\n';
  }

  std::cerr << '\n';
  ReportOptions report{.db = db, .format = "text", .is_stale = is_stale};
  run_report(report, out);
  const fs::path page = folder / "report.html";
  report.format = "html";
  report.output = page;
  run_report(report, out);
  out << fmt::format("\nThe report is {}\n{}\n", page.string(), advice);
  return sound ? 0 : 1;
}

int run_campaign(const Campaign& campaign, std::ostream& out) {
  TuneOptions options = campaign.tuning;
  const Deadline deadline = after(options.budget_seconds - kReserveSeconds);
  // Read once, since a file may be a pipe, and before anything is created.
  const std::vector<Workload> workloads = resolve_workloads(options.workloads);
  options.workloads.clear();
  for (const Workload& workload : workloads) options.workloads.push_back(to_line(workload));
  if (campaign.install) install_user_plans({});  // a folder that will not do should cost no tuning
  fs::create_directories(campaign.folder);
  options.db = campaign.folder / kDatabase;
  if (options.rehearse.empty()) options.budget_seconds *= kTuningShare;

  std::ostringstream summaries;  // the report says it all again
  const int tuned = run_tune(options, summaries);
  if (shard_of(workloads, options.shard).empty()) return tuned;
  return std::max(tuned, finish_campaign(campaign, deadline, out));
}

}  // namespace fftune
