#include "harness/machine/clock_lock.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <ostream>
#include <stdexcept>

namespace fftune {
namespace {

constexpr std::array kSignals{SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};

// A handler can reach nothing but static storage.
struct {
  sem_t wake;
  std::atomic<int> caught;
  std::array<struct sigaction, kSignals.size()> earlier;
} signals;

void on_signal(int number) {
  signals.caught = number;
  sem_post(&signals.wake);
}

void catch_signals() {
  sem_init(&signals.wake, 0, 0);
  signals.caught = 0;
  struct sigaction ours{};
  ours.sa_handler = on_signal;
  ours.sa_flags = SA_RESTART;
  for (size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &signals.earlier[i]);
    // A signal that is ignored, as under nohup, ends nothing.
    if (signals.earlier[i].sa_handler != SIG_IGN) sigaction(kSignals[i], &ours, nullptr);
  }
}

// Leaves alone any handler installed since, and passes on a signal that was caught.
void release_signals() {
  for (size_t i = 0; i < kSignals.size(); ++i) {
    struct sigaction current{};
    sigaction(kSignals[i], nullptr, &current);
    if (current.sa_handler == on_signal) sigaction(kSignals[i], &signals.earlier[i], nullptr);
  }
  if (signals.caught != 0) kill(getpid(), signals.caught);
}

}  // namespace

ClockLock::ClockLock(const std::string& uuid, std::ostream& log)
    : monitor_(uuid), by_hand_("`nvidia-smi -i " + uuid + " --reset-gpu-clocks`"), log_(&log) {
  catch_signals();
  if (const std::string cause = monitor_.set_clocks_locked(true); !cause.empty()) {
    release_signals();
    throw std::runtime_error("cannot lock the clocks of " + uuid + ": " + cause +
                             "; leave out --lock-clocks");
  }
  log << "locked the GPU's clocks; if fftune crashes or is killed outright, free them with " << by_hand_
      << '\n';
  restorer_ = std::thread(&ClockLock::restore_when_woken, this);
}

void ClockLock::restore_when_woken() const {
  while (sem_wait(&signals.wake) != 0) continue;  // interrupted by a handler
  if (const std::string cause = monitor_.set_clocks_locked(false); !cause.empty()) {
    *log_ << "cannot free the GPU's clocks: " << cause << "; run " << by_hand_ << '\n' << std::flush;
  }
  release_signals();
}

ClockLock::~ClockLock() {
  sem_post(&signals.wake);
  restorer_.join();
}

}  // namespace fftune
