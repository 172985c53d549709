#pragma once

#include <mutex>

#include "runtime/fallback/cufft_plan.hpp"

namespace fftune {

// cuFFT held to fftune's contract: the input is kept, any spectrum is valid, scalar alignment is enough.
class Fallback final : public Executor {
 public:
  Fallback(const Workload& workload, double scale);

  size_t workspace_bytes() const override;
  void enqueue(const Buffers& buffers, CUstream_st* stream) const override;

 private:
  size_t staging_bytes() const;

  Workload workload_;
  double scale_;
  CufftPlan plan_;
  mutable std::mutex mutex_;  // over plan_
};

}  // namespace fftune
