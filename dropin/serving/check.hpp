// `fftune run --check`: cuFFT's result beside ours, on the program's own data.
#pragma once

#include <cufft.h>

#include <functional>
#include <optional>

#include "dropin/serving/gpu.hpp"

namespace fftune {

// The program's call of cuFFT, on other buffers.
using CufftCall = std::function<cufftResult(void* in, void* out)>;

// Runs the plan on the buffers and cuFFT on a copy of them, and returns the relative L2 distance of the
// results. There is none if memory is short, or cuFFT's result is not finite. Throws only what the plan
// throws.
std::optional<double> run_beside_cufft(Gpu& gpu, const Executor& plan, const CufftCall& cufft,
                                       const Workload& workload, const Buffers& buffers, CUstream_st* stream);

}  // namespace fftune
