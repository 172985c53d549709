#pragma once

#include <cmath>
#include <filesystem>
#include <iosfwd>

namespace fftune {

struct VerifyOptions {
  std::filesystem::path table;
  int device = 0;
  std::filesystem::path lock_dir;
  double budget_seconds = INFINITY;
};

// Returns 0 if some entry applies to this GPU and all that do were checked and keep the contract, else 1.
int run_verify(const VerifyOptions& options, std::ostream& out);

}  // namespace fftune
