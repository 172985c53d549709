// cuFFT waits for its whole context when it plans a large prime. That ends every graph capture in the
// context, and nothing tells of one on a non-blocking stream. So such plans are made in a green context,
// which shares the primary context's memory and kernels but not its streams.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "runtime/model/executor.hpp"
#include "runtime/support/cuda.hpp"

namespace fftune {

// cuFFT goes on using a plan's context, so a shield must last as long as the process.
class CaptureShield {
 public:
  // There is no green context where the caller's is not the primary one, or CUDA is older than 12.4.
  void around(const Workload& workload, const std::function<void()>& planning);

  // A green context serves one thread at a time.
  std::mutex mutex;

 private:
  struct Green {
    CUcontext context = nullptr;
    ContextWitness primary;
  };

  CUcontext context_for(const CurrentDevice& device);

  std::map<int, Green> by_device_;
};

std::unique_ptr<Executor> make_shielded_fallback(const Workload& workload, double scale);

}  // namespace fftune
