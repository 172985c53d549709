// A family is a way to split a workload into passes. It knows nothing of schedules, and the tuner nothing
// of families.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/device_limits.hpp"
#include "kernels/families/pass.hpp"
#include "runtime/model/reach.hpp"

namespace fftune {

// It ends the variant of a filter whose middle has a pass to itself.
constexpr std::string_view kLoneMiddle = "apart";

struct Decomposition {
  std::string family;
  std::string variant;  // tells it from the family's others; one word
  std::vector<Pass> passes;
  int64_t workspace_per_item = 0;  // bytes
  bool can_be_chunked = false;     // batch items are independent, and each has one stretch of the workspace

  std::string name() const { return variant.empty() ? family : family + " " + variant; }
  const Pass& widest() const { return *std::ranges::max_element(passes, {}, &Pass::cluster); }  // in blocks
  // As its program counts them, in chunks of this many items or, for 0, in one piece.
  size_t workspace_bytes(int64_t batch, int64_t chunk, bool overlap = false) const;
};

// The workloads that a family can take.
struct Reach {
  int64_t length = kLongestAxis;
  int64_t prime = kLargestPrime;
  bool beyond_plain = true;  // it takes filters, strides, windows, adjoints and hooks
  bool walled = false;       // it takes cosines and sines, and nothing else
};

struct Family {
  std::string_view name;
  std::string_view summary;
  // None where the family does not apply. Passes are listed in the forward direction; decompositions()
  // sets the name, the sign, the modes and the scale, transposes them for c2r and for the way back of a
  // filter, and adds fields and hooks.
  std::vector<Decomposition> (*decompose)(const Workload& workload, const DeviceLimits& limits);
  bool thorough_only = false;  // it has won nowhere yet, so only a thorough search tries it
  Reach reach;
};

std::span<const Family> families();

// With their passes in the order they run.
std::vector<Decomposition> decompositions(const Family& family, const Workload& workload,
                                          const DeviceLimits& limits);

}  // namespace fftune
