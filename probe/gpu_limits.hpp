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
          .f32_per_f64 = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio),
          // Two transfers in each of the memory's cycles.
          .dram_bytes_per_cycle = 2.0 * attribute(cudaDevAttrMemoryClockRate) /
                                  std::max(attribute(cudaDevAttrClockRate), 1) *
                                  attribute(cudaDevAttrGlobalMemoryBusWidth) / 8};
}

}  // namespace fftune
