#pragma once

#include <iosfwd>
#include <string>
#include <thread>

#include "harness/machine/gpu_monitor.hpp"

namespace fftune {

// Holds a GPU's clocks steady until it is destroyed, or until a signal asks the process to end; the signal
// then takes its earlier course. One may exist at a time.
class ClockLock {
 public:
  ClockLock(const std::string& uuid, std::ostream& log);
  ClockLock(const ClockLock&) = delete;
  ClockLock& operator=(const ClockLock&) = delete;
  ~ClockLock();

 private:
  void restore_when_woken() const;

  GpuMonitor monitor_;
  std::string by_hand_;
  std::ostream* log_;
  std::thread restorer_;  // NVML must not be called from a signal handler
};

}  // namespace fftune
