#include "runtime/support/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <random>
#include <system_error>

#include "runtime/support/failure.hpp"

namespace fftune {
namespace {

bool write_all(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(file.get(), bytes.data(), bytes.size());
    if (count < 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

}  // namespace

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

std::string read_file(const std::filesystem::path& path, size_t limit) {
  const auto unreadable = [&] {
    return Failure(FFTUNE_ERROR_FILE, path.string() + ": " + std::generic_category().message(errno));
  };
  const auto require_within_limit = [&](size_t size) {
    if (size <= limit) return;
    throw Failure(FFTUNE_ERROR_FILE,
                  path.string() + ": larger than the limit of " + std::to_string(limit >> 20) + " MiB");
  };
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) throw unreadable();
  require_within_limit(status.st_size);

  std::string bytes;
  bytes.reserve(status.st_size);
  std::array<char, 1 << 14> chunk{};
  while (const ssize_t count = read(file.get(), chunk.data(), chunk.size())) {
    if (count < 0) throw unreadable();
    bytes.append(chunk.data(), count);
    require_within_limit(bytes.size());  // a pipe has no size to check beforehand
  }
  return bytes;
}

void write_atomically(const std::filesystem::path& path, std::string_view bytes) {
  std::error_code ignored;
  // A device or a pipe must be written to, not replaced; a link must keep pointing at the result.
  const bool special = std::filesystem::is_other(path, ignored);
  const std::string target = special ? path : std::filesystem::weakly_canonical(path);
  const std::string draft = special ? target : target + ".part" + std::to_string(std::random_device{}());
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CLOEXEC | (special ? 0 : O_CREAT | O_EXCL), 0666));
  if (file && write_all(file, bytes) &&
      (special || (fsync(file.get()) == 0 && rename(draft.c_str(), target.c_str()) == 0))) {
    return;
  }
  const int cause = errno;
  if (file && !special) unlink(draft.c_str());
  throw std::system_error(cause, std::generic_category(), "cannot write " + path.string());
}

}  // namespace fftune
