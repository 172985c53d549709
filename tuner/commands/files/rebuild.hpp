#pragma once

#include <filesystem>
#include <iosfwd>

namespace fftune {

// Builds each entry of a table again from its recipe, with no GPU and no cache, and prints whether its
// cubins, constants and launches come out the same. Returns 1 if any do not, else 0.
int run_rebuild(const std::filesystem::path& table, const std::filesystem::path& worker, std::ostream& out);

}  // namespace fftune
