// Decides one workload.
#pragma once

#include "probe/search/effort.hpp"
#include "tuner/search/trials.hpp"

namespace fftune {

// Searches, then races the finalists against the incumbents and cuFFT. An incumbent from outside the
// database has a run with no id.
Result hold_contest(Trials& trials, const Effort& effort, const std::vector<Winner>& incumbents,
                    const std::vector<Recipe>& seeds, const Toolchain& toolchain);

// Without a GPU: takes the best-ranked recipe that compiles for the target and passes on the host.
Result rehearse(Trials& trials, const Effort& effort, const Toolchain& toolchain);

}  // namespace fftune
