// Predicts a pass's time on the host. It only ranks candidates for the search, and is never reported.
#pragma once

#include <vector>

#include "kernels/device_limits.hpp"
#include "kernels/schedule/tiling.hpp"

namespace fftune {

// What a pass asks of the busiest SM. Times are cycles for which it needs a resource, were that the only one.
struct Demand {
  double issue = 0;       // instruction slots
  double arithmetic = 0;  // floating-point units
  double wavefronts = 0;  // shared memory, and twiddles from L1
  double reads = 0;       // whole sectors from L2
  double writes = 0;      // whole sectors to L2
  double read_lines = 0;  // requests, one for each line that a warp's access touches
  double write_lines = 0;
  double memory = 0;   // DRAM, for what L2 cannot hold
  double latency = 0;  // one thread's instructions in a row, for each wave of blocks
  double waves = 0;
  double barriers = 0;  // per wave
  double blocks = 0;
  double resident_blocks = 0;
  double share_of_l2 = 0;  // that the pass reads and writes
  double spills = 0;       // registers that a thread lacks
};

// `conflicts` is per stage, as in SharedLayout; empty assumes none.
Demand demand_of(const Pass& pass, int64_t batch, const Schedule& schedule, const Tiling& tiling,
                 const std::vector<double>& conflicts, const DeviceLimits& limits);

// Cycles for each unit of a demand: a least-squares fit to passes timed alone on an H100. scripts/refit fits
// them to any database.
struct Weights {
  double launch = 1760;
  double issue = 1.7, arithmetic = 2.1;
  double wavefronts = 1.2, read_lines = 1.5, write_lines = 2;
  double reads = 0.1, writes = 2.4;
  double memory = 0.98, dram_lines = 1.6;
  double latency = 2.7, barriers = 160, blocks = 230;
  double exposed = 0.23, spills = 0.02;
};

double predicted_cycles(const Demand& demand, const Weights& weights = {});

// With the bank conflicts of the layout that the pass would get.
Demand demand_of(const Pass& pass, int64_t batch, const Schedule& schedule, const DeviceLimits& limits);

// Whether a pass that reads and writes this many bytes in all finds its data in DRAM.
bool exceeds_l2(double traffic, const DeviceLimits& limits);

// Of passes that overlap in chunks, from the sum of their cycles within L2 and their one trip through DRAM.
double chunked_cycles(double within_l2, double traffic, int64_t chunks, const DeviceLimits& limits);

}  // namespace fftune
