#pragma once

#include "runtime/table/table.hpp"

namespace fftune {

// What makes plans on demand.
class Planner {
 public:
  virtual ~Planner() = default;

  // For the current GPU. Throws the reason where it reaches no outcome. See planner_interface.hpp for
  // `markers`.
  virtual Entry make(const Workload& workload, const std::filesystem::path& markers) = 0;
  // Whether a win of cuFFT's is from this very fftune and cuFFT.
  virtual bool upholds(const Evidence& verdict) = 0;
};

// The library in private_folder(), which is loaded when first used.
Planner& installed_planner();

}  // namespace fftune
