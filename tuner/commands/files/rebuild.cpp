#include "tuner/commands/files/rebuild.hpp"

#include <fmt/format.h>

#include <map>
#include <ostream>

#include "kernels/staleness.hpp"
#include "runtime/support/failure.hpp"
#include "runtime/table/program_codec.hpp"
#include "runtime/table/table.hpp"
#include "tuner/search/lab.hpp"

namespace fftune {
namespace {

// For entries of one GPU model: why each differs, or nothing.
std::vector<std::string> differences(const Entries& entries, const std::filesystem::path& worker) {
  std::vector<std::string> reasons(entries.size());
  std::vector<Draft> drafts(entries.size());
  for (size_t e = 0; e < entries.size(); ++e) {
    try {
      drafts[e] = redraft(entries[e]);
    } catch (const Failure& failure) {
      reasons[e] = failure.what();
    }
  }
  const DeviceLimits limits = limits_of_architecture(entries.front().gpu).value_or(DeviceLimits{});
  const std::vector<Built> built =
      Lab({.worker = worker, .limits = limits}).build(drafts, limits.model.architecture);
  for (size_t e = 0; e < entries.size(); ++e) {
    if (!reasons[e].empty()) continue;
    const Entry& entry = entries[e];
    if (built[e].trial.outcome != Outcome::ok) {
      reasons[e] = built[e].trial.reason;
    } else if (!launch_alike(built[e].program, *entry.program)) {
      reasons[e] = "its recipe now gives other launches or constants";
    } else if (digest_of(built[e].program) != digest_of(*entry.program)) {
      reasons[e] = is_stale(entry) ? "its recipe now gives other source"
                                   : "its cubins differ; they were built by " + entry.evidence.compiler;
    }
  }
  return reasons;
}

}  // namespace

int run_rebuild(const std::filesystem::path& table, const std::filesystem::path& worker, std::ostream& out) {
  std::map<GpuModel, Entries> by_gpu;
  for (const Entry& entry : read_table(table)) {
    if (!entry.unknown.empty()) out << fmt::format("skipped    {}: it needs a newer fftune\n", entry.name());
    if (entry.program) by_gpu[entry.gpu].push_back(entry);
  }
  int identical = 0;
  int different = 0;
  for (const auto& [gpu, entries] : by_gpu) {
    const std::vector<std::string> reasons = differences(entries, worker);
    for (size_t e = 0; e < entries.size(); ++e) {
      const std::string name = fmt::format("{} on {}", to_string(entries[e].workload), gpu.name);
      ++(reasons[e].empty() ? identical : different);
      out << (reasons[e].empty() ? fmt::format("identical  {}\n", name)
                                 : fmt::format("DIFFERENT  {}: {}\n", name, reasons[e]));
    }
  }
  out << fmt::format("{} identical, {} different\n", identical, different);
  return different == 0 ? 0 : 1;
}

}  // namespace fftune
