// Launching a helper kernel over any number of items.
#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/model/program.hpp"
#include "runtime/support/cuda.hpp"

namespace fftune {

__device__ inline int64_t first_item() { return int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline int64_t item_stride() { return int64_t{gridDim.x} * blockDim.x; }

constexpr int kHelperThreads = 256;
// Up to here, a copy is fastest with one vector for each thread, and beyond it with four.
constexpr int64_t kLargeCopyBytes = 12 << 20;

template <class... Parameters>
void launch_blocks(int64_t blocks, cudaStream_t stream, void (*kernel)(Parameters...),
                   std::type_identity_t<Parameters>... values) {
  void* arguments[] = {static_cast<void*>(&values)..., nullptr};
  check(cudaLaunchKernel(reinterpret_cast<const void*>(kernel), static_cast<unsigned>(blocks), kHelperThreads,
                         arguments, 0, stream),
        "launch a helper kernel");
}

// The kernel walks from first_item() in steps of item_stride().
template <class... Parameters>
void launch_over(int64_t items, cudaStream_t stream, void (*kernel)(Parameters...),
                 std::type_identity_t<Parameters>... values) {
  constexpr int64_t kMaxBlocks = 4096;
  launch_blocks(std::clamp<int64_t>(ceil_div(items, kHelperThreads), 1, kMaxBlocks), stream, kernel,
                values...);
}

// Calls `visit` with a zero of the precision's scalar type.
template <class Visitor>
void with_scalar(Precision precision, const Visitor& visit) {
  precision == Precision::f32 ? visit(0.0F) : visit(0.0);
}

}  // namespace fftune
