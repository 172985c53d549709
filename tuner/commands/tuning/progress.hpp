#pragma once

#include <mutex>
#include <string>

#include "runtime/support/clock.hpp"

namespace fftune {

// Counts finished items on standard error, a line each. A terminal also gets a status line with the time
// left.
class Progress {
 public:
  Progress(std::string activity, size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // For concurrent threads. An item that took no work does not count towards the estimate.
  void done(const std::string& line, bool took_work = true);

 private:
  void show_status() const;

  std::string activity_;
  size_t total_;
  size_t done_ = 0;
  size_t worked_ = 0;
  bool terminal_;
  Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
};

}  // namespace fftune
