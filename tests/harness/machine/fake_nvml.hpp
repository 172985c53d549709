#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace fftune {

// The one GPU of the fake NVML library: "GPU-fake", with the slice "MIG-fake".
struct FakeGpu {
  bool driver_loaded = true;
  bool lists_processes = true;
  bool may_set_clocks = true;
  std::array<unsigned, 2> computing{};  // process ids; 0 for none
  std::array<unsigned, 2> drawing{};
  int listings_until_idle = -1;  // after that many, the computing processes are gone
  unsigned utilisation = 0;
  unsigned sm_mhz = 1980;
  uint64_t reasons = 0;
  std::atomic<bool> clocks_locked = false;
};

// In memory that forked processes share, so its state outlives them as a real GPU's does.
FakeGpu& fake_gpu();
FakeGpu& reset_fake_gpu();

}  // namespace fftune
