// What helper kernels share: launching one over any number of items, and cheap indices and accesses.
#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/model/program.hpp"
#include "runtime/support/cuda.hpp"

namespace fftune {

__device__ inline int64_t first_item() { return int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline int64_t item_stride() { return int64_t{gridDim.x} * blockDim.x; }

// Divides by multiplying. A true division would take longer than the copy that it serves.
template <class Index>
struct Divisor {
  Index value, reciprocal;

  explicit Divisor(int64_t divisor) : value(divisor), reciprocal(~Index{0} / value) {}

  __device__ Index quotient(Index n) const {
    const Index estimate =
        sizeof(Index) == 4 ? __umulhi(n, reciprocal) : __umul64hi(n, reciprocal);  // at most 1 short
    return estimate + (n - estimate * value >= value ? 1 : 0);
  }
};

template <class Real, int kCount = 16 / sizeof(Real)>
struct alignas(kCount * sizeof(Real)) Vector {
  static constexpr int kScalars = kCount;
  Real scalars[kScalars];
};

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

}  // namespace fftune
