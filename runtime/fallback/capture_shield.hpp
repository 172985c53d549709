// cuFFT waits for its whole context when it plans a large prime. That ends every graph capture in the
// context, and nothing tells of one on a non-blocking stream. So such plans are made in a green context,
// which shares the primary context's memory and kernels but not its streams.
#pragma once

#include <functional>

#include "runtime/model/executor.hpp"
#include "runtime/support/cuda.hpp"

namespace fftune {

// cuFFT goes on using a plan's context, so the shield must outlive the plan. While it lives, CUDA refuses to
// reset the device.
class CaptureShield {
 public:
  // For the current device. It has no effect where the workload needs none, or CUDA is older than 12.4.
  explicit CaptureShield(const Workload& workload);

  void around(const std::function<void()>& planning) const;

 private:
  std::shared_ptr<void> green_;
  CUcontext context_ = nullptr;
};

// It has a shield only in the primary context, as the streams of another could not run the plan.
std::unique_ptr<Executor> make_shielded_fallback(const Workload& workload, double scale,
                                                 const Program& pointwise);

}  // namespace fftune
