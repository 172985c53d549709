#pragma once

#include <cstddef>
#include <filesystem>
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

// Throws FFTUNE_ERROR_FILE if the file is unreadable or holds more than `limit` bytes.
std::string read_file(const std::filesystem::path& path, size_t limit);

// Readers see the old file or the whole new one, whatever happens. Throws std::system_error.
void write_atomically(const std::filesystem::path& path, std::string_view bytes);

}  // namespace fftune
