#pragma once

#include <filesystem>
#include <iosfwd>

#include "tuner/commands/tuning/tune.hpp"

namespace fftune {

struct Campaign {
  TuneOptions tuning;
  std::filesystem::path folder;
  std::filesystem::path command;  // the fftune executable: verifying and benching run in fresh processes
  bool install = false;           // add the verified plans to the user's
};

// Tunes, exports, verifies, benches and reports into the folder. Returns 1 if any step failed, else 0.
int run_campaign(const Campaign& campaign, std::ostream& out);

// All of that but the tuning. The folder's table is replaced only by one that has passed verification.
int finish_campaign(const Campaign& campaign, Deadline deadline, std::ostream& out);

}  // namespace fftune
