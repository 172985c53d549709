#pragma once

#include <string>

#include "dropin/ledger.hpp"

namespace fftune {

// What `fftune run` says when the program has ended. `checked` tells whether --check was given.
std::string summarize_run(const Accounts& accounts, bool checked);

}  // namespace fftune
