#pragma once

#include <filesystem>
#include <iosfwd>

namespace fftune {

// Writes the CUDA that each entry's recipe gives, one file for each kernel, and says what it left out.
// Returns 1 if this build makes nothing of some recipe, else 0.
int write_sources(const std::filesystem::path& table, const std::filesystem::path& folder, std::ostream& log);

}  // namespace fftune
