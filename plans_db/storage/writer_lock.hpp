#pragma once

#include <filesystem>

#include "runtime/support/files.hpp"

namespace fftune {

// The right to write one database. The kernel drops it when its holder dies, so the file that carries it,
// DATABASE-lock, means nothing by merely existing.
class WriterLock {
 public:
  // Throws, naming the holder, if there is one.
  explicit WriterLock(const std::filesystem::path& database);
  WriterLock(const WriterLock&) = delete;
  WriterLock& operator=(const WriterLock&) = delete;
  ~WriterLock();

 private:
  std::filesystem::path path_;
  Descriptor file_;
};

}  // namespace fftune
