#pragma once

#include <filesystem>
#include <iosfwd>
#include <string>
#include <vector>

#include "plans_db/store.hpp"
#include "runtime/table/table.hpp"

namespace fftune {

struct ExportOptions {
  std::filesystem::path db;
  std::filesystem::path output;        // empty for no table
  std::vector<std::string> gpus;       // parts of GPU names, in any letter case; empty for all
  std::vector<std::string> workloads;  // as resolve_workloads takes them; empty for all
  std::string objective;               // "warm" or "cold"; empty for warm where there is one, else cold
  bool include_marked = false;         // admit runs on a shared GPU or under imposed limits
  bool as_last_tuned = false;          // prefer, for each workload, the objective that it was last asked for
  bool install = false;                // add them to the user's plans
};

// One entry for each GPU model and workload, in that order. Says what it left out, and throws if that is
// everything.
Entries entries_to_export(const ExportOptions& options, std::ostream& log);

void write_table(const Entries& entries, const std::filesystem::path& path, std::ostream& log);

// Adds to the user's plans those that were measured, and not under imposed limits. Throws if there is none.
void install(Entries entries, std::ostream& log);

// With nothing to export it throws, and an older table stays.
void run_export(const ExportOptions& options, std::ostream& log);

}  // namespace fftune
