#pragma once

#include <filesystem>
#include <iosfwd>

namespace fftune {

// Lists a table's entries and their evidence, one fact a line, so that two listings diff well.
void run_inspect(const std::filesystem::path& table, bool json, std::ostream& out);

}  // namespace fftune
