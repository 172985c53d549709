#pragma once

#include <filesystem>
#include <iosfwd>

#include "tuner/commands/tuning/tune.hpp"

namespace fftune {

// Tunes, exports, verifies, benches and reports into `folder`. `command` is the fftune executable: verifying
// and benching run in fresh processes. Returns 1 if any step failed, else 0.
int run_campaign(TuneOptions options, const std::filesystem::path& folder,
                 const std::filesystem::path& command, std::ostream& out);

}  // namespace fftune
