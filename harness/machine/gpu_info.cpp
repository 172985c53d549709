#include "harness/machine/gpu_info.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

#include "harness/machine/gpu_monitor.hpp"
#include "probe/gpu_limits.hpp"
#include "runtime/fallback/cufft_plan.hpp"
#include "runtime/support/cuda.hpp"

namespace fftune {
namespace {

// Unlike the runtime's device properties, this tells a MIG slice from its card.
std::string uuid_of(int ordinal, bool mig) {
  CUuuid uuid{};
  check(driver().library.function<decltype(&cuDeviceGetUuid)>("cuDeviceGetUuid_v2")(&uuid, ordinal),
        "identify the GPU");
  const std::span bytes(reinterpret_cast<const unsigned char*>(uuid.bytes), sizeof uuid.bytes);
  const auto hex = [&](size_t first, size_t count) {
    return fmt::format("{:02x}", fmt::join(bytes.subspan(first, count), ""));
  };
  return fmt::format("{}-{}-{}-{}-{}-{}", mig ? "MIG" : "GPU", hex(0, 4), hex(4, 2), hex(6, 2), hex(8, 2),
                     hex(10, 6));
}

}  // namespace

GpuInfo query_gpu(int ordinal) {
  int count = 0;
  check(cudaGetDeviceCount(&count), "find a GPU");
  if (ordinal < 0 || ordinal >= count)
    refuse(fmt::format("there is no device {}; they are 0 to {}", ordinal, count - 1));
  GpuInfo info{.limits = query_limits(ordinal), .cufft = cufft_version()};
  info.uuid = uuid_of(ordinal, info.limits.model.name.find(" MIG ") != std::string::npos);
  info.driver = GpuMonitor(info.uuid).driver_version();
  if (info.driver.empty()) {
    int version = 0;
    check(cudaDriverGetVersion(&version), "query the driver");
    info.driver = fmt::format("for CUDA {}.{}", version / 1000, version % 1000 / 10);
  }
  return info;
}

}  // namespace fftune
