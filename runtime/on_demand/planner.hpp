#pragma once

#include "runtime/on_demand/planner_interface.hpp"
#include "runtime/table/table.hpp"

namespace fftune {

struct Order {
  Workload workload;
  GpuModel gpu;  // the current one
  size_t workspace_limit = kAnyWorkspace;
  Landlord* landlord = nullptr;
  std::string rival;  // these two as in PlannerCall
  bool only_pointwise = false;
};

// What makes plans on demand.
class Planner {
 public:
  virtual ~Planner() = default;

  // Throws the reason where it reaches no outcome. See PlannerCall for `markers`.
  virtual Entry make(const Order& order, const std::filesystem::path& markers) = 0;
  // Whether a win of cuFFT's is from this very fftune and cuFFT.
  virtual bool upholds(const Evidence& verdict) = 0;
};

// The library in private_folder(), which is loaded when first used.
Planner& installed_planner();

}  // namespace fftune
