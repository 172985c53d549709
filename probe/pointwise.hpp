// The kernels with which a workload's hooks run unfused on the current GPU.
#pragma once

#include "kernels/recipe.hpp"
#include "runtime/model/executor.hpp"

namespace fftune {

// Empty without hooks. Throws FFTUNE_ERROR_ARGUMENT, with the compiler's message, for code that does not
// compile. The process keeps the latest.
Program compile_pointwise(const Workload& workload, Alignments alignments = Alignments::all);

// cuFFT as the library runs it, with those kernels.
std::unique_ptr<Executor> fallback_for(const Workload& workload, double scale);

}  // namespace fftune
