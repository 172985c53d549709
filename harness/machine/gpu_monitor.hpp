#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace fftune {

// The state of a GPU at one moment. What NVML cannot tell is absent.
struct Conditions {
  std::optional<unsigned> sm_mhz;
  std::optional<unsigned> memory_mhz;
  std::optional<unsigned> celsius;
  uint64_t reasons = 0;  // NVML's mask of reasons for which the clocks are below their maximum

  // Slowed by the hardware, in bursts that the clock's reading does not show. What the driver does, for power
  // or for heat, matters only if it moves the clock.
  bool throttled() const;
  // The driver holds the clock down for heat. A laptop's may say so all day.
  bool hot() const;
};

std::string to_string(const Conditions& conditions);

// Who is using a GPU. In a container, NVML may leave processes out or number them as the host does.
struct Activity {
  std::optional<std::vector<unsigned>> computing;  // process ids, less those that also draw
  std::optional<unsigned> utilisation;             // percent of the last second or less
  bool display = false;
};

// One GPU or MIG slice as NVML sees it. Without NVML, every reading is absent.
class GpuMonitor {
 public:
  // "GPU-..." or "MIG-...".
  explicit GpuMonitor(const std::string& uuid);
  GpuMonitor(const GpuMonitor&) = delete;
  GpuMonitor& operator=(const GpuMonitor&) = delete;
  ~GpuMonitor();

  // Why NVML can tell nothing about this GPU; empty if it can.
  const std::string& obstacle() const { return obstacle_; }
  // Such as "580.95.05"; empty if NVML cannot tell.
  std::string driver_version() const;
  Conditions read() const;
  Activity activity() const;

  // Pins the SM clock to the one that the GPU sustains at its power limit, or frees it. The setting outlives
  // the process. Returns the reason for a failure, or nothing.
  std::string set_clocks_locked(bool locked) const;

 private:
  struct Nvml;
  std::unique_ptr<Nvml> nvml_;
  std::string obstacle_;
};

}  // namespace fftune
