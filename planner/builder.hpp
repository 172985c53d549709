#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "kernels/recipe.hpp"
#include "planner/workbench.hpp"

namespace fftune {

// Turns recipes into programs. It compiles each kernel once, on all cores.
class Builder {
 public:
  Builder(Workbench& bench, const Workload& workload)
      : bench_(bench), workload_(workload), limits_(bench.limits()) {}

  // None for a recipe that does not suit the workload, or whose source the compiler refuses.
  std::vector<std::optional<Program>> build(const std::vector<Recipe>& recipes, Alignments alignments);
  // With natural alignment, and only from kernels that have been compiled already.
  std::vector<std::optional<Program>> assemble(const std::vector<Recipe>& recipes);
  // Why the last recipe that was refused gave none.
  const std::string& last_refusal() const { return last_refusal_; }

 private:
  using Drafts = std::vector<std::optional<Draft>>;

  Drafts draft(const std::vector<Recipe>& recipes, Alignments alignments);
  void compile(const Drafts& drafts);
  std::vector<std::optional<Program>> link(const Drafts& drafts) const;
  void note(const std::string& refusal);

  Workbench& bench_;
  Workload workload_;
  DeviceLimits limits_;
  std::map<std::string, Blob> codes_;  // by source; null where it was refused
  std::mutex noting_;
  std::string last_refusal_;
};

}  // namespace fftune
