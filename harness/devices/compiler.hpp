#pragma once

#include <filesystem>
#include <string>

#include "probe/nvrtc.hpp"

namespace fftune {

// In place of a GPU architecture: compile to a shared library for the host's runner.
constexpr int kHostArchitecture = 0;

// Compiles a generated kernel. Results are kept in `cache` unless that is empty or cannot be written, keyed
// by source, options and compiler. A damaged entry is compiled again.
std::string compile(const std::string& kernel, int architecture, const std::filesystem::path& cache);

}  // namespace fftune
