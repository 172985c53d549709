// Where a plan comes from: a table, then on demand, then cuFFT.
#pragma once

#include <functional>

#include "runtime/on_demand/on_demand.hpp"

namespace fftune {

struct Wish {
  const Entries* table = nullptr;  // null for the default ones
  Workload workload;
  fftune_options options{};
  GpuModel gpu;
  int shared_bytes_per_block = 0;
  size_t workspace_limit = kAnyWorkspace;
  Landlord* landlord = nullptr;
};

struct Choice {
  std::optional<Entry> entry;        // that decided; it has no program where cuFFT won
  std::optional<Program> pointwise;  // with which hooks can run round cuFFT
  fftune_source source = FFTUNE_SOURCE_CUFFT;
  bool miss = true;
  std::string description;                    // empty for cuFFT
  std::vector<std::string> reasons;           // why nothing better serves
  fftune_reason reason = FFTUNE_REASON_NONE;  // the one that decided
  std::string obstacle;                       // the same in words; empty for none
};

// Offers programs to `load`, best first, until it takes one without throwing.
Choice choose(const Wish& wish, OnDemand& on_demand, const std::function<void(const Program&)>& load);

}  // namespace fftune
