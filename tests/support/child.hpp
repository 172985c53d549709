#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <functional>
#include <stdexcept>

#include "runtime/support/files.hpp"

namespace fftune {

// Runs `body` in a forked process, which exits with 0, or with 1 if it throws. The body is handed a function
// that tells the parent it is ready.
class Child {
 public:
  using Ready = std::function<void()>;

  explicit Child(const std::function<void(const Ready&)>& body) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw std::runtime_error("cannot make a pipe");
    news_ = Descriptor(ends[0]);
    const Descriptor outlet(ends[1]);
    pid_ = fork();
    if (pid_ < 0) throw std::runtime_error("cannot fork");
    if (pid_ > 0) return;
    try {
      body([&] {
        if (write(outlet.get(), "!", 1) != 1) _exit(1);
      });
    } catch (...) {
      _exit(1);
    }
    _exit(0);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (pid_ > 0) end(SIGKILL);
  }

  pid_t pid() const { return pid_; }

  bool running() const {
    siginfo_t news{};
    return waitid(P_PID, pid_, &news, WEXITED | WNOHANG | WNOWAIT) == 0 && news.si_pid == 0;
  }

  // False if the child ended instead.
  bool ready() const {
    char byte = 0;
    return read(news_.get(), &byte, 1) == 1;
  }

  // Sends the signal, if any, and returns the wait status.
  int end(int signal = 0) {
    int status = 0;
    kill(pid_, signal);
    waitpid(pid_, &status, 0);
    pid_ = 0;
    return status;
  }

 private:
  Descriptor news_;
  pid_t pid_ = 0;
};

// File permissions do not bind root.
inline void give_up_root() {
  constexpr uid_t kNobody = 65534;
  if (geteuid() == 0 && setuid(kNobody) != 0) throw std::runtime_error("cannot give up root");
}

}  // namespace fftune
