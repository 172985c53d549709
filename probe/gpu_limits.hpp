#pragma once

#include "kernels/device_limits.hpp"
#include "runtime/support/cuda.hpp"

namespace fftune {

// Starts no context.
inline DeviceLimits query_limits(int ordinal) {
  const auto attribute = [&](cudaDeviceAttr which) { return device_attribute(which, ordinal); };
  return {.model = query_model(ordinal),
          .shared_per_block = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin),
          .shared_per_sm = attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor),
          .threads_per_sm = attribute(cudaDevAttrMaxThreadsPerMultiProcessor),
          .blocks_per_sm = attribute(cudaDevAttrMaxBlocksPerMultiprocessor),
          .registers_per_sm = attribute(cudaDevAttrMaxRegistersPerMultiprocessor),
          .f32_per_f64 = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio)};
}

}  // namespace fftune
