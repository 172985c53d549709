#pragma once

#include <filesystem>
#include <iosfwd>
#include <vector>

namespace fftune {

// Creates `db` if it is absent. If any of `others` is no database of ours, nothing is written.
void run_merge(const std::filesystem::path& db, const std::vector<std::filesystem::path>& others,
               std::ostream& log);

}  // namespace fftune
