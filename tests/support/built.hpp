#pragma once

#include <filesystem>
#include <string>

namespace fftune {

// Found from this program, so that a build folder can be carried to another machine.
inline std::filesystem::path built(const std::string& path) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path().parent_path() / path;
}

inline std::filesystem::path in_source(const std::string& path) {
  return std::filesystem::path(FFTUNE_SOURCE_DIR) / path;
}

}  // namespace fftune
