// The three forms of `fftune inspect`.
#pragma once

#include <filesystem>
#include <iosfwd>

namespace fftune {

// Lists a table's entries and their evidence, one fact a line, so that two listings diff well.
void run_inspect(const std::filesystem::path& table, bool json, std::ostream& out);

// Builds each entry of a table again from its recipe, with no GPU and no cache, and prints whether its
// cubins, constants and launches come out the same. Returns 1 if any do not, else 0.
int run_rebuild(const std::filesystem::path& table, const std::filesystem::path& worker, std::ostream& out);

// Writes the CUDA that each entry's recipe gives, one file for each kernel, and says what it left out.
// Returns 1 if this build makes nothing of some recipe, else 0.
int write_sources(const std::filesystem::path& table, const std::filesystem::path& folder, std::ostream& log);

}  // namespace fftune
