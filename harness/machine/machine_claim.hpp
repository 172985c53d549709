#pragma once

#include <chrono>
#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>

#include "harness/machine/clock_lock.hpp"
#include "runtime/support/clock.hpp"
#include "runtime/support/files.hpp"

namespace fftune {

struct ClaimOptions {
  // Sharing admits other programs, but never another fftune: its run would be spoilt and bear no mark.
  enum class WhenBusy : int { refuse, wait, share };

  std::filesystem::path lock_dir;  // empty: $FFTUNE_LOCK_DIR, else /tmp
  WhenBusy when_busy = WhenBusy::refuse;
  bool lock_clocks = false;
  // How long a GPU may look busy before it counts as such. NVML goes on showing a process that has just
  // ended, and its utilisation covers up to a second.
  std::chrono::milliseconds grace{3000};
  Deadline deadline = kNever;  // of any waiting
};

// The sole right, among all users' fftune processes, to use one GPU or MIG slice. It ends with the descriptor
// or the process. Throws, naming the holder, if there is one and the options do not wait.
Descriptor lock_gpu(const std::string& uuid, const ClaimOptions& options, std::ostream& log);

// The lock, and a look at who else is there, for those who time. Take it before creating any CUDA context,
// which would look like someone else's.
class MachineClaim {
 public:
  // Throws, saying what was seen, if the GPU is busy and the options neither wait nor share.
  MachineClaim(const std::string& uuid, const ClaimOptions& options, std::ostream& log);

  // Others were computing on the GPU, or a desktop kept it from being idle.
  bool shared() const { return shared_; }
  // What was seen of the machine, for people.
  const std::string& notes() const { return notes_; }
  // Looks again, as patiently, once this process has no context left. Returns the signs of others, or
  // nothing.
  std::string look_again(std::ostream& log) const;

 private:
  GpuMonitor monitor_;
  ClaimOptions options_;
  Descriptor lock_;
  std::optional<ClockLock> clocks_;
  bool shared_ = false;
  std::string notes_;
};

}  // namespace fftune
