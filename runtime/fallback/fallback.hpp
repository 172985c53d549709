#pragma once

#include <mutex>
#include <optional>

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
  bool misaligned(const void* pointer) const;
  void run(const CufftPlan& plan, const void* in, void* out, void* workspace, CUstream_st* stream) const;
  void enqueue_transform(const Buffers& buffers, CUstream_st* stream) const;
  void enqueue_filter(const Buffers& buffers, CUstream_st* stream) const;

  Workload workload_;
  Workload direct_;  // what plan_ computes on aligned pointers
  double scale_;
  CufftPlan plan_;
  // A filter's inverse; or for strides, the dense plan that serves misaligned pointers.
  std::optional<CufftPlan> second_;
  mutable std::mutex mutex_;  // over both plans
};

}  // namespace fftune
