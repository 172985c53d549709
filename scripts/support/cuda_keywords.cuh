// Enough of CUDA's language for clang-tidy to parse the files that nvcc compiles.
#pragma once

#include <stdlib.h>

#define __CUDACC__ 1
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))

#include <cuda_runtime_api.h>

extern const __device__ uint3 threadIdx, blockIdx, blockDim, gridDim;

__device__ void __syncthreads(), __syncwarp(), __trap();
__device__ long long clock64();
__device__ unsigned __umulhi(unsigned a, unsigned b);
__device__ unsigned long long __umul64hi(unsigned long long a, unsigned long long b);
__device__ size_t __cvta_generic_to_shared(const void* address);
__device__ unsigned __shfl_xor_sync(unsigned lanes, unsigned value, int mask);
template <class T>
__device__ T min(T a, T b);
template <class T, class Value>
__device__ T atomicAdd(T* at, Value value);
template <class T, class Value>
__device__ T atomicMax(T* at, Value value);

// What clang turns <<<...>>> into.
extern "C" int cudaConfigureCall(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t stream = nullptr);
extern "C" int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0,
                                           cudaStream_t stream = nullptr);
