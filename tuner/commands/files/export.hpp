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
  std::filesystem::path output;
  std::vector<std::string> gpus;       // parts of GPU names, in any letter case; empty for all
  std::vector<std::string> workloads;  // as resolve_workloads takes them; empty for all
  std::string objective;               // "warm" or "cold"; empty for warm where there is one, else cold
  bool include_marked = false;         // admit runs on a shared GPU or under imposed limits
};

// One entry for each GPU model and workload, in that order.
Entries select_entries(const Store& store, const ExportOptions& options);

// Writes the table, and says what it left out. With nothing to export it throws, and an older table stays.
void run_export(const ExportOptions& options, std::ostream& log);

}  // namespace fftune
