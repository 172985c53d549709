#include "harness/worker/process.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace fftune {
namespace {

constexpr int kCannotExecute = 127;
constexpr size_t kMaxMessageBytes = size_t{1} << 30;

[[noreturn]] void fail(const std::string& action) {
  throw std::system_error(errno, std::generic_category(), "cannot " + action);
}

bool receive_exactly(int socket, char* bytes, size_t count, Deadline deadline) {
  while (count > 0) {
    pollfd readable{socket, POLLIN, 0};
    const double left = seconds_until(deadline);
    const int ready = poll(&readable, 1, static_cast<int>(std::clamp(1000 * left + 1, 0.0, 1e6)));
    if (ready == 0 && left <= 0) return false;
    if (ready <= 0) continue;
    const ssize_t received = recv(socket, bytes, count, 0);
    if (received <= 0) return false;
    bytes += received;
    count -= received;
  }
  return true;
}

}  // namespace

Process::Process(const std::vector<std::string>& command, int input, int output, int errors) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) fail("start " + command[0]);
  if (pid_ > 0) return;

  // A worker stuck in a kernel would otherwise hold the GPU for ever once its parent is killed.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(kCannotExecute);
  const std::array streams{input, output, errors};
  for (int stream = 0; stream < 3; ++stream) {
    if (streams[stream] >= 0) dup2(streams[stream], stream);
  }
  execvp(arguments[0], arguments.data());
  _exit(kCannotExecute);
}

Process::~Process() {
  if (!status_) kill(pid_, SIGKILL);
  wait();
}

int Process::wait() {
  if (!status_) {
    int status = 0;
    while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
    }
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }
  return *status_;
}

MemoryFile::MemoryFile(std::string_view content)
    : descriptor(memfd_create("fftune", MFD_CLOEXEC)),
      path(fmt::format("/proc/{}/fd/{}", getpid(), descriptor.get())) {
  if (!descriptor || pwrite(descriptor.get(), content.data(), content.size(), 0) != std::ssize(content)) {
    fail("make a file in memory");
  }
}

std::string MemoryFile::read() const { return read_file(path, kMaxMessageBytes); }

bool send_message(int socket, std::string_view message) {
  const uint64_t size = message.size();
  for (std::string_view part :
       {std::string_view(reinterpret_cast<const char*>(&size), sizeof size), message}) {
    while (!part.empty()) {
      const ssize_t sent = send(socket, part.data(), part.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) return false;
      part.remove_prefix(std::max<ssize_t>(sent, 0));
    }
  }
  return true;
}

std::optional<std::string> receive_message(int socket, Deadline deadline) {
  uint64_t size = 0;
  if (!receive_exactly(socket, reinterpret_cast<char*>(&size), sizeof size, deadline)) return std::nullopt;
  if (size > kMaxMessageBytes) return std::nullopt;
  std::string message(size, '\0');
  if (!receive_exactly(socket, message.data(), size, deadline)) return std::nullopt;
  return message;
}

}  // namespace fftune
