#pragma once

#include <string>

#include "kernels/device_limits.hpp"

namespace fftune {

struct GpuInfo {
  DeviceLimits limits;
  std::string uuid;    // as NVML spells it
  std::string driver;  // its release, or else the CUDA version that it supports
  std::string cufft;
};

// Starts no CUDA context, so the GPU still looks idle afterwards.
GpuInfo query_gpu(int ordinal);

}  // namespace fftune
