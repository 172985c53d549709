#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace fftune {

// What a measurement is valid for. A MIG slice has fewer SMs and less L2, so it is its own model.
struct GpuModel {
  std::string name;
  int architecture = 0;  // 10 * major + minor of the compute capability
  int multiprocessors = 0;
  int64_t l2_bytes = 0;

  auto operator<=>(const GpuModel&) const = default;
};

inline std::string to_string(const GpuModel& gpu) {
  return gpu.name + " (sm_" + std::to_string(gpu.architecture) + ", " + std::to_string(gpu.multiprocessors) +
         " SMs, " + std::to_string(gpu.l2_bytes >> 20) + " MiB L2)";
}

}  // namespace fftune
