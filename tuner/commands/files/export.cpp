#include "tuner/commands/files/export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ostream>
#include <set>

#include "kernels/staleness.hpp"
#include "plans_db/ranking.hpp"
#include "runtime/support/failure.hpp"
#include "runtime/support/files.hpp"
#include "tuner/workloads/workload_list.hpp"
#include "tuner/workloads/workload_spelling.hpp"

namespace fftune {
namespace {

bool named(const GpuModel& gpu, const std::string& part) {
  return plain_text(gpu.name).find(plain_text(part)) != std::string::npos;
}

class Filter {
 public:
  explicit Filter(const ExportOptions& options) : options_(&options) {
    if (options.workloads.empty()) return;
    for (const Workload& workload : resolve_workloads(options.workloads)) workloads_.insert(workload);
  }

  const std::set<Workload>& workloads() const { return workloads_; }

  bool admits(const Run& run, const Workload& workload) const {
    const auto& gpus = options_->gpus;
    return (gpus.empty() ||
            std::ranges::any_of(gpus, [&](const auto& part) { return named(run.gpu, part); })) &&
           (workloads_.empty() || workloads_.contains(workload)) &&
           (options_->objective.empty() || options_->objective == run.objective);
  }

 private:
  const ExportOptions* options_;
  std::set<Workload> workloads_;
};

Entries select(const Store& store, const ExportOptions& options, const Filter& filter) {
  std::vector<Winner> winners = store.winners();
  std::erase_if(winners, [&](const Winner& winner) {
    return !filter.admits(winner.run, winner.result.workload) ||
           (!options.include_marked && !marks(winner.run).empty());
  });
  Entries entries;
  for (const Winner& winner : one_per_workload(std::move(winners))) {
    Entry& entry = entries.emplace_back(to_entry(winner));
    entry.evidence.stale = is_stale(entry);
  }
  return entries;
}

// Each workload that was asked of the tuner, or of this command, and gets no entry.
void log_omissions(const Store& store, const Filter& filter, const Entries& entries, std::ostream& log) {
  std::map<std::pair<GpuModel, Workload>, std::string> reasons;
  std::set<Workload> unheard_of = filter.workloads();
  for (const Run& run : store.runs()) {
    if (run.command != "tune") continue;
    for (const Result& result : store.results(run)) {
      if (!filter.admits(run, result.workload)) continue;
      unheard_of.erase(result.workload);
      std::string& reason = reasons[{run.gpu, result.workload}];
      if (result.has_plan()) {
        reason = fmt::format("its run is marked ({}); --include-marked exports it", marks(run));
      } else if (!reason.starts_with("its run is marked")) {
        reason = to_string(result.status) + (result.note.empty() ? "" : ": " + result.note);
      }
    }
  }
  for (const Entry& entry : entries) reasons.erase({entry.gpu, entry.workload});
  for (const auto& [place, reason] : reasons) {
    log << fmt::format("left out {} on {}: {}\n", to_string(place.second), place.first.name, reason);
  }
  for (const std::string& name : store.unknown_workloads())
    log << "left out " << name << ": it needs a newer fftune\n";
  for (const Workload& workload : unheard_of) log << "left out " << to_string(workload) << ": never tuned\n";
}

void require_known_gpus(const Store& store, const ExportOptions& options) {
  std::set<GpuModel> gpus;
  for (const Run& run : store.runs()) gpus.insert(run.gpu);
  for (const std::string& part : options.gpus) {
    if (std::ranges::any_of(gpus, [&](const GpuModel& gpu) { return named(gpu, part); })) continue;
    std::string known;
    for (const GpuModel& gpu : gpus) known += (known.empty() ? "" : ", ") + gpu.name;
    refuse(fmt::format("{}: no GPU has '{}' in its name; it holds {}", options.db.string(), part,
                       known.empty() ? "none" : known));
  }
}

}  // namespace

Entries select_entries(const Store& store, const ExportOptions& options) {
  return select(store, options, Filter(options));
}

void run_export(const ExportOptions& options, std::ostream& log) {
  const Store store(options.db, Store::Access::read);
  if (std::error_code ignored; std::filesystem::equivalent(options.db, options.output, ignored)) {
    refuse(options.output.string() + ": this is the database; give the table another name");
  }
  require_known_gpus(store, options);
  const Filter filter(options);
  const Entries entries = select(store, options, filter);
  log_omissions(store, filter, entries, log);
  if (entries.empty()) {
    throw std::runtime_error(fmt::format("{}: no winner to export, so {} was not written; tune first",
                                         options.db.string(), options.output.string()));
  }
  const std::string bytes = encode_table(entries);
  write_atomically(options.output, bytes);

  const auto count = [&](bool Evidence::* flag) {
    return std::ranges::count_if(entries, [&](const Entry& entry) { return entry.evidence.*flag; });
  };
  log << fmt::format("wrote {}: {} {} ({} rehearsed, {} stale), {} bytes\n", options.output.string(),
                     entries.size(), entries.size() == 1 ? "entry" : "entries", count(&Evidence::rehearsed),
                     count(&Evidence::stale), bytes.size());
}

}  // namespace fftune
