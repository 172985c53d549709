#pragma once

#include "runtime/fallback/cufft_plan.hpp"
#include "runtime/fallback/unfused.hpp"

namespace fftune {

// cuFFT and our small kernels, on the current GPU. `patient` is as for CufftPlan.
std::unique_ptr<Parts> gpu_parts(Precision precision, bool patient = false);

// cuFFT held to fftune's contract.
inline std::unique_ptr<Executor> make_fallback(const Workload& workload, double scale,
                                               const Program& pointwise = {}) {
  return make_unfused(workload, scale, Terms::contract, gpu_parts(workload.precision), pointwise);
}

}  // namespace fftune
