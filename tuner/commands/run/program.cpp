#include "tuner/commands/run/program.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <tuple>

#include "runtime/support/files.hpp"

namespace fftune {
namespace {

constexpr int kSignalledBase = 128;

// A terminal sends these to the program as well.
bool is_from_terminal(const siginfo_t& signal) {
  const int number = signal.si_signo;
  return signal.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT || number == SIGWINCH);
}

int relay_signals(pid_t child, const sigset_t& relayed) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    if (sigwaitinfo(&relayed, &signal) < 0 || signal.si_signo == SIGCHLD) continue;
    if (!is_from_terminal(signal) && signal.si_pid != child) kill(child, signal.si_signo);
  }
  return status;
}

}  // namespace

int run_program(std::vector<std::string> command, const Settings& settings) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  const auto cannot_run = [&](int cause) {
    return std::system_error(cause, std::generic_category(), "cannot run " + command[0]);
  };
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw cannot_run(errno);
  const Descriptor news(ends[0]);
  Descriptor outlet(ends[1]);

  // We stop together with the program, or the shell would not notice.
  sigset_t relayed;
  sigset_t callers_mask;
  sigfillset(&relayed);
  for (const int stop : {SIGTSTP, SIGTTIN, SIGTTOU}) sigdelset(&relayed, stop);
  sigprocmask(SIG_BLOCK, &relayed, &callers_mask);
  const auto callers_reaping = std::signal(SIGCHLD, SIG_DFL);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) throw cannot_run(errno);
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // the one signal that we cannot pass on
    for (const auto& [name, value] : settings)
      value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), 1);
    std::signal(SIGCHLD, callers_reaping);
    std::signal(SIGXFSZ, SIG_DFL);  // which this command ignores
    sigprocmask(SIG_SETMASK, &callers_mask, nullptr);
    if (getppid() == parent) execvp(arguments[0], arguments.data());
    const int cause = errno;
    std::ignore = write(outlet.get(), &cause, sizeof cause);
    _exit(1);
  }
  outlet = Descriptor();
  int cause = 0;
  const bool started = read(news.get(), &cause, sizeof cause) <= 0;
  const int status = relay_signals(child, relayed);
  // A signal that ended the program may be waiting for us too, and the summary is still to come.
  for (const timespec now{}; sigtimedwait(&relayed, nullptr, &now) > 0;) {
  }
  sigaddset(&callers_mask, SIGPIPE);  // a closed standard error must not change the exit status
  sigprocmask(SIG_SETMASK, &callers_mask, nullptr);
  if (!started) throw cannot_run(cause);
  return status;
}

int end_as_it_did(int wait_status) {
  if (WIFEXITED(wait_status)) return WEXITSTATUS(wait_status);
  const int number = WTERMSIG(wait_status);
  prctl(PR_SET_DUMPABLE, 0);  // our core would replace the program's
  std::signal(number, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(number);
  return kSignalledBase + number;  // as the first process of a container, which such signals spare
}

}  // namespace fftune
