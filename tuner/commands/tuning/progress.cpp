#include "tuner/commands/tuning/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

namespace fftune {
namespace {

constexpr const char* kEraseLine = "\r\033[K";

}  // namespace

Progress::Progress(std::string activity, size_t total)
    : activity_(std::move(activity)), total_(total), terminal_(isatty(STDERR_FILENO) != 0) {
  show_status();
}

Progress::~Progress() {
  if (terminal_) std::cerr << kEraseLine;
}

void Progress::done(const std::string& line, bool took_work) {
  const std::scoped_lock lock(mutex_);
  worked_ += took_work ? 1 : 0;
  std::cerr << fmt::format("{}[{}/{}] {}\n", terminal_ ? kEraseLine : "", ++done_, total_, line);
  show_status();
}

void Progress::show_status() const {
  if (!terminal_) return;
  std::string status = fmt::format("{}: {} of {} done", activity_, done_, total_);
  if (worked_ > 0) {
    const auto left = static_cast<int>(seconds_since(start_) / static_cast<double>(worked_) *
                                       static_cast<double>(total_ - done_));
    status += fmt::format(", about {}:{:02} left", left / 60, left % 60);
  }
  std::cerr << status << std::flush;
}

}  // namespace fftune
