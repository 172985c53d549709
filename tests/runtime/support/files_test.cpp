#include "runtime/support/files.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include "support/child.hpp"
#include "support/scratch.hpp"

namespace fftune {
namespace {

namespace fs = std::filesystem;

class WriteAtomically : public testing::Test {
 protected:
  WriteAtomically() { write_atomically(path, "old"); }

  Scratch scratch;
  fs::path path = scratch / "file";
};

TEST_F(WriteAtomically, AReplacedFileKeepsItsModeAndItsLinks) {
  fs::create_symlink("file", scratch / "link");
  for (const fs::perms mode : {fs::perms(0600), fs::perms(0666)}) {
    fs::permissions(path, mode);
    write_atomically(scratch / "link", "new");
    EXPECT_EQ(fs::status(path).permissions(), mode);
  }
  EXPECT_EQ(read_file(path, 10), "new");
}

TEST_F(WriteAtomically, AStreamThatLeadsToAFileIsWrittenToAndNotReplaced) {
  Child([&](const Child::Ready&) {
    dup2(open(path.c_str(), O_WRONLY | O_APPEND), STDOUT_FILENO);
    write_atomically("/dev/stdout", " one");
    write_atomically("/dev/fd/1", " two");
  }).end();
  EXPECT_EQ(read_file(path, 100), "old one two");
}

TEST_F(WriteAtomically, ASignalInMidWriteLeavesTheOldFileAndNoOther) {
  Child writer([&](const Child::Ready&) {
    const rlimit no_core{0, 0}, little{10, 10};
    setrlimit(RLIMIT_CORE, &no_core);
    setrlimit(RLIMIT_FSIZE, &little);
    write_atomically(path, std::string(100, 'x'));
  });
  EXPECT_EQ(WTERMSIG(writer.end()), SIGXFSZ);
  EXPECT_EQ(read_file(path, 10), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
}

}  // namespace
}  // namespace fftune
