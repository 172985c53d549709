#include "runtime/table/lookup.hpp"

#include <algorithm>
#include <array>
#include <iterator>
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

// A program has its strides built in, and takes the batch when it is launched.
bool can_serve(const Workload& stored, const Workload& wanted) {
  return stored.kind == wanted.kind && stored.nx == wanted.nx && stored.with_batch(wanted.batch) == wanted;
}

}  // namespace

double batch_distance(int64_t a, int64_t b) {
  return static_cast<double>(std::max(a, b)) / static_cast<double>(std::min(a, b));
}

Entries entries_about(const Workload& workload, const Entries& entries) {
  Entries about;
  std::ranges::copy_if(entries, std::back_inserter(about), [&](const Entry& entry) {
    return can_serve(entry.workload, workload) || !entry.unknown_name.empty();
  });
  return about;
}

size_t lean_workspace(const Workload& workload) {
  constexpr size_t kFloor = size_t{4} << 20;
  constexpr size_t kShare = 32;
  return std::max(kFloor, without_strides(workload).bytes(without_strides(workload).output()) / kShare);
}

bool holds_within(const Entry& entry, int64_t batch, size_t workspace_limit) {
  return entry.program ? entry.program->workspace_bytes(batch) <= workspace_limit
                       : entry.evidence.workspace_limit >= workspace_limit;
}

std::string quality(fftune_source source) {
  constexpr std::array kQualities{"tuned", "compatible", "rehearsed, never measured", "cuFFT",
                                  "made on demand"};
  return kQualities.at(source);
}

std::string identify(const Entry& entry) {
  return "the entry for " + entry.name() + " on " + to_string(entry.gpu);
}

Lookup look_up(const Entries& entries, const Workload& workload, const GpuModel& gpu,
               int shared_bytes_per_block, bool admit_rehearsed, size_t workspace_limit) {
  const auto obstacle = [&](const Entry& entry) -> std::string {
    // A cubin runs on its own major version, from its own minor version up.
    if (entry.gpu.architecture / 10 != gpu.architecture / 10 || entry.gpu.architecture > gpu.architecture) {
      return "is for another architecture";
    }
    if (!entry.unknown.empty()) return "needs a newer fftune, which knows " + entry.unknown;
    if (entry.evidence.rehearsed && !admit_rehearsed)
      return "is rehearsed, and the options do not admit that";
    if (!holds_within(entry, workload.batch, workspace_limit))
      return entry.program ? "needs too large a workspace"
                           : "holds no kernels, as cuFFT beat those with little workspace";
    if (entry.program) return launch_obstacle(*entry.program, workload.batch, shared_bytes_per_block);
    return entry.gpu == gpu || entry.pointwise ? "" : "holds no kernels, as cuFFT won there";
  };
  const auto match = [&](const Entry& entry) -> Match {
    if (entry.evidence.rehearsed) return {&entry, FFTUNE_SOURCE_REHEARSED, Rank::rehearsed};
    const bool near = batch_distance(entry.workload.batch, workload.batch) <= kNearBatch;
    const bool own = entry.workload == workload;
    if (entry.evidence.on_demand) {
      const Rank rank = own ? Rank::on_demand : Rank::near_on_demand;
      return {&entry, FFTUNE_SOURCE_ON_DEMAND, near && entry.gpu == gpu ? rank : Rank::distant};
    }
    if (own && entry.gpu == gpu) return {&entry, FFTUNE_SOURCE_TUNED, Rank::tuned};
    return {&entry, FFTUNE_SOURCE_COMPATIBLE,
            own    ? Rank::tuned_elsewhere
            : near ? Rank::near_tuned
                   : Rank::distant};
  };

  Lookup lookup;
  for (const Entry& entry : entries) {
    if (!can_serve(entry.workload, workload)) continue;
    if (const std::string reason = obstacle(entry); !reason.empty()) {
      lookup.misses.push_back(identify(entry) + " " + reason);
    } else {
      lookup.matches.push_back(match(entry));
    }
  }
  if (lookup.matches.empty() && lookup.misses.empty()) {
    lookup.misses.emplace_back("no entry has this kind, precision, shape and placement");
    const auto foreign =
        std::ranges::find_if(entries, [](const Entry& e) { return !e.unknown_name.empty(); });
    if (foreign != entries.end()) lookup.misses.push_back(identify(*foreign) + " " + obstacle(*foreign));
  }
  std::ranges::stable_sort(lookup.matches, {}, [&](const Match& found) {
    return std::tuple(found.rank, found.entry->gpu != gpu,
                      batch_distance(found.entry->workload.batch, workload.batch),
                      kAnyWorkspace - found.entry->evidence.workspace_limit);
  });
  return lookup;
}

}  // namespace fftune
