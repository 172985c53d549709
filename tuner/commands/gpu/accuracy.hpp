#pragma once

#include <filesystem>
#include <iosfwd>
#include <string>
#include <vector>

namespace fftune {

struct AccuracyOptions {
  std::vector<std::string> workloads;
  std::filesystem::path db;
  int device = 0;
  std::filesystem::path lock_dir;
};

// Prints and records the true error of the database's winners and of cuFFT. Returns 1 if a workload has no
// winner on this GPU model or exceeds the contract's bound on noise, else 0.
int run_accuracy(const AccuracyOptions& options, std::ostream& out);

}  // namespace fftune
