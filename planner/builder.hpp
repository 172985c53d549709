#pragma once

#include <map>
#include <optional>

#include "kernels/recipe.hpp"
#include "planner/workbench.hpp"

namespace fftune {

// Turns recipes into programs. It compiles each kernel once, on all cores.
class Builder {
 public:
  Builder(Workbench& bench, const Workload& workload) : bench_(bench), workload_(workload), limits_(bench.limits()) {}

  // None for a recipe that does not suit the workload, or whose source the compiler refuses.
  std::vector<std::optional<Program>> build(const std::vector<Recipe>& recipes, Alignments alignments);
  // Why the last such recipe gave none.
  const std::string& last_refusal() const { return last_refusal_; }

 private:
  Workbench& bench_;
  Workload workload_;
  DeviceLimits limits_;
  std::map<std::string, Blob> codes_;  // by source; null where it was refused
  std::string last_refusal_;
};

}  // namespace fftune
