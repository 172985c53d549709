#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "runtime/support/clock.hpp"
#include "runtime/support/files.hpp"

namespace fftune {

// A child process. It is killed when this object or the thread that started it ends.
class Process {
 public:
  // `input` and `output` become the child's standard streams; -1 leaves ours. No shell is involved.
  explicit Process(const std::vector<std::string>& command, int input = -1, int output = -1, int errors = -1);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // The exit code, or minus the signal that ended it.
  int wait();

 private:
  pid_t pid_;
  std::optional<int> status_;
};

// A file in memory, with a path that this process and its children can open.
struct MemoryFile {
  explicit MemoryFile(std::string_view content = {});
  std::string read() const;

  Descriptor descriptor;
  std::string path;
};

// Whole messages over a socket.
bool send_message(int socket, std::string_view message);
// None if the other end has closed, or the deadline has passed.
std::optional<std::string> receive_message(int socket, Deadline deadline);

}  // namespace fftune
