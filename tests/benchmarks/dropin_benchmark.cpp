// What `fftune run` costs a program that it cannot speed up. Run this with and without it.
//   dropin_benchmark calls   a call that is forwarded, if FFTUNE_ON_DEMAND is 0
//   dropin_benchmark plans   1,000 different plans, each executed once
#include <cuda_runtime_api.h>
#include <cufft.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string_view>

namespace {

double seconds(int count, const auto& body) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < count; ++i) body(i);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The host's time for a few calls, which the launch queue can hold.
void forwarded_calls(cufftComplex* data) {
  constexpr int kCalls = 100;
  cufftHandle plan = 0;
  cufftPlan1d(&plan, 64, CUFFT_C2C, 1);
  double best = 1e9;
  for (int round = 0; round < 1000; ++round) {
    best = std::min(best, seconds(kCalls, [&](int) { cufftExecC2C(plan, data, data, CUFFT_FORWARD); }));
    cudaDeviceSynchronize();
  }
  std::printf("%.3f us a call\n", 1e6 * best / kCalls);
}

void many_plans(cufftComplex* data) {
  const double taken = seconds(1000, [&](int i) {
    cufftHandle plan = 0;
    cufftPlan3d(&plan, 4 + 2 * (i / 100), 4 + 2 * (i / 10 % 10), 4 + 2 * (i % 10), CUFFT_C2C);
    cufftExecC2C(plan, data, data, CUFFT_FORWARD);
    cufftDestroy(plan);
  });
  std::printf("%.2f s for 1,000 plans\n", taken);
}

}  // namespace

int main(int count, char** arguments) {
  constexpr size_t kBytes = 1 << 20;
  void* data = nullptr;
  if (count != 2 || cudaMalloc(&data, kBytes) != cudaSuccess) {
    std::fputs("usage, on a machine with a GPU: dropin_benchmark calls|plans\n", stderr);
    return 2;
  }
  cudaMemset(data, 0, kBytes);
  (std::string_view(arguments[1]) == "calls" ? forwarded_calls
                                             : many_plans)(static_cast<cufftComplex*>(data));
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
