#pragma once

#include <string>
#include <vector>

#include "runtime/table/table.hpp"

namespace fftune {

struct Match {
  const Entry* entry = nullptr;  // without a program where cuFFT won this very workload on this model
  fftune_source source = FFTUNE_SOURCE_CUFFT;
};

struct Lookup {
  std::vector<Match> matches;       // best first
  std::vector<std::string> misses;  // why entries for this shape do not apply, or that there are none
};

// Tuned, then compatible by nearest batch, then rehearsed. Earlier entries win ties.
Lookup look_up(const Entries& entries, const Workload& workload, const GpuModel& gpu,
               int shared_bytes_per_block, bool admit_rehearsed);

// "the entry for WORKLOAD on GPU"
std::string identify(const Entry& entry);

}  // namespace fftune
