#include "plans_db/storage/writer_lock.hpp"

#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <tuple>

namespace fftune {
namespace {

std::string holder(const Descriptor& file) {
  std::array<char, 256> text{};
  return pread(file.get(), text.data(), text.size() - 1, 0) > 0 ? text.data() : "another process";
}

// Without a signature the lock still holds, so a full disk is no obstacle here.
void sign(const Descriptor& file) {
  utsname machine{};
  uname(&machine);
  const std::string text = fmt::format("process {} of user {} on {}", getpid(), getuid(), machine.nodename);
  std::ignore = pwrite(file.get(), text.c_str(), text.size() + 1, 0);
}

// A holder removes the file as it leaves, which may be between another's opening and locking it.
bool still_at(const Descriptor& file, const std::filesystem::path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(file.get(), &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

}  // namespace

WriterLock::WriterLock(const std::filesystem::path& database)
    : path_(std::filesystem::weakly_canonical(std::filesystem::absolute(database)).string() + "-lock") {
  while (!file_ || !still_at(file_, path_)) {
    file_ = open_for_locking(path_);
    if (file_ && flock(file_.get(), LOCK_EX | LOCK_NB) == 0) continue;
    if (errno == EWOULDBLOCK) {
      throw std::runtime_error(fmt::format(
          "{}: {} is writing to it; wait for that, or write to another database and `fftune merge` the two",
          database.string(), holder(file_)));
    }
    const std::string cause = std::generic_category().message(errno);
    refuse_file(database, "cannot lock it (" + cause + "); put it in a local folder that you can write to");
  }
  sign(file_);
}

WriterLock::~WriterLock() { unlink(path_.c_str()); }

}  // namespace fftune
