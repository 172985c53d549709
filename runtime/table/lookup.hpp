#pragma once

#include <string>
#include <vector>

#include "runtime/table/table.hpp"

namespace fftune {

// Best first. A batch is near when it is at most twice off.
enum class Rank : int {
  tuned,
  tuned_elsewhere,  // on another GPU of the architecture
  on_demand,        // on this GPU model
  near_tuned,       // these two are for a near batch
  near_on_demand,
  distant,  // from here down, a new plan on demand would be better
  rehearsed,
};

struct Match {
  const Entry* entry = nullptr;  // without a program where cuFFT won
  fftune_source source = FFTUNE_SOURCE_CUFFT;
  Rank rank = Rank::distant;
};

struct Lookup {
  std::vector<Match> matches;       // best first
  std::vector<std::string> misses;  // why entries for this shape do not apply, or that there are none
};

// The ratio of the larger to the smaller.
double batch_distance(int64_t a, int64_t b);
// Up to this distance, a time taken with one batch speaks for the other.
constexpr double kNearBatch = 2;

// The only entries that look_up() has anything to say about.
Entries entries_about(const Workload& workload, const Entries& entries);

// The workspace that a plan may take from a program that never offered one: a few MiB, or a small share of
// the data.
size_t lean_workspace(const Workload& workload);

// Whether the entry's program fits the limit, or cuFFT beat all that does.
bool holds_within(const Entry& entry, int64_t batch, size_t workspace_limit);

// By rank, then this GPU model before others, then by nearest batch, then by the wider search. Earlier
// entries win ties.
Lookup look_up(const Entries& entries, const Workload& workload, const GpuModel& gpu,
               int shared_bytes_per_block, bool admit_rehearsed, size_t workspace_limit = kAnyWorkspace);

// Such as "tuned" or "made on demand".
std::string quality(fftune_source source);

// "the entry for WORKLOAD on GPU"
std::string identify(const Entry& entry);

}  // namespace fftune
