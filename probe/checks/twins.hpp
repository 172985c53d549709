// The reference for a workload with hooks. Code can amplify rounding, or branch on it, so the bound on a
// plan's error follows the distance between two unfused runs: its twins in f32 and in f64.
#pragma once

#include <optional>

#include "probe/checks/device.hpp"

namespace fftune {

class Twins {
 public:
  Twins(Device& device, const Workload& workload, double scale, uint64_t seed, bool positive);

  // Why these runs can tell no wrong result from a right one; empty if they can.
  const std::string& doubt() const { return doubt_; }
  // The largest relative L2 distance between the twins' results.
  double spread() const { return spread_; }

  struct Gap {
    double error, bound;  // relative L2
  };
  // Of the workload's own array in this slot, which it has written.
  Gap gap_of(const View& result, size_t slot, double tolerance) const;

 private:
  struct Written {
    std::shared_ptr<char> memory;
    View view;
    double spread = 0;
  };
  using Results = std::array<std::optional<Written>, kMaxOperands>;

  Results run(Precision precision) const;

  Device& device_;
  Workload workload_;
  double scale_;
  uint64_t seed_;
  bool positive_;
  Results exact_;
  double spread_ = 0;
  std::string doubt_;
};

// The workload and its operands in this precision, with a dense input and output that lie apart.
Workload twin_of(const Workload& workload, Precision precision);

}  // namespace fftune
