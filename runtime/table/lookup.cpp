#include "runtime/table/lookup.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

namespace fftune {
namespace {

// Empty if the program can be launched.
std::string launch_obstacle(const Program& program, int64_t batch, int shared_bytes_per_block) {
  for (const Variant& variant : program.variants) {
    for (const Step& step : variant.steps) {
      if (step.shared_bytes > shared_bytes_per_block) {
        return "needs " + std::to_string(step.shared_bytes) + " bytes of shared memory and this GPU has " +
               std::to_string(shared_bytes_per_block);
      }
      if (step.grid.blocks(batch) > std::numeric_limits<int32_t>::max()) {
        return "would need more blocks for this batch than a launch can have";
      }
    }
  }
  return {};
}

}  // namespace

std::string identify(const Entry& entry) {
  return "the entry for " + entry.name() + " on " + to_string(entry.gpu);
}

Lookup look_up(const Entries& entries, const Workload& workload, const GpuModel& gpu,
               int shared_bytes_per_block, bool admit_rehearsed) {
  const auto exact = [&](const Entry& entry) { return entry.workload == workload && entry.gpu == gpu; };
  const auto obstacle = [&](const Entry& entry) -> std::string {
    // A cubin runs on its own major version, from its own minor version up.
    if (entry.gpu.architecture / 10 != gpu.architecture / 10 || entry.gpu.architecture > gpu.architecture) {
      return "is for another architecture";
    }
    if (!entry.unknown.empty()) return "needs a newer fftune, which knows " + entry.unknown;
    if (entry.evidence.rehearsed && !admit_rehearsed)
      return "is rehearsed, and the options do not admit that";
    if (entry.program) return launch_obstacle(*entry.program, workload.batch, shared_bytes_per_block);
    return exact(entry) ? "" : "holds no kernels, as cuFFT won there";
  };
  const auto source = [&](const Entry& entry) {
    if (entry.evidence.rehearsed) return FFTUNE_SOURCE_REHEARSED;
    return exact(entry) ? FFTUNE_SOURCE_TUNED : FFTUNE_SOURCE_COMPATIBLE;
  };

  Lookup lookup;
  for (const Entry& entry : entries) {
    Workload rebatched = entry.workload;
    rebatched.batch = workload.batch;
    if (rebatched != workload) continue;
    if (const std::string reason = obstacle(entry); !reason.empty()) {
      lookup.misses.push_back(identify(entry) + " " + reason);
    } else {
      lookup.matches.push_back({&entry, source(entry)});
    }
  }
  if (lookup.matches.empty() && lookup.misses.empty()) {
    lookup.misses.emplace_back(entries.empty() ? "there is no plan table, or it is empty"
                                               : "no entry has this kind, precision, shape and placement");
    const auto foreign =
        std::ranges::find_if(entries, [](const Entry& e) { return !e.unknown_name.empty(); });
    if (foreign != entries.end()) lookup.misses.push_back(identify(*foreign) + " " + obstacle(*foreign));
  }
  std::ranges::stable_sort(lookup.matches, {}, [&](const Match& match) {
    const double ratio =
        static_cast<double>(match.entry->workload.batch) / static_cast<double>(workload.batch);
    return std::tuple(match.source, match.entry->gpu != gpu, std::abs(std::log(ratio)));
  });
  return lookup;
}

}  // namespace fftune
