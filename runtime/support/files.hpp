#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace fftune {

// Owns a file descriptor; a negative one stands for none.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept { std::swap(fd_, other.fd_); }
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

// Throws FFTUNE_ERROR_FILE.
[[noreturn]] void refuse_file(const std::filesystem::path& path, const std::string& cause);

// Throws FFTUNE_ERROR_FILE if the file is unreadable or holds more than `limit` bytes.
std::string read_file(const std::filesystem::path& path, size_t limit);

// Readers see the old file or the whole new one, with the old one's mode, whatever happens. A device, a pipe
// or a stream such as /dev/stdout is written to instead. Throws std::system_error.
void write_atomically(const std::filesystem::path& path, std::string_view bytes);

// Adds to a list that processes share what `text` returns once the list is locked. On failure it returns
// false, and errno says why.
bool append_to_list(const std::filesystem::path& path, const std::function<std::string()>& text);

// Opens or creates a plain file that every user can flock(), in a folder where anyone may plant a link. On
// failure it returns none, and errno says why.
Descriptor open_for_locking(const std::filesystem::path& path);

}  // namespace fftune
