#pragma once

#include "planner/markers.hpp"
#include "planner/workbench.hpp"

namespace fftune {

// Searches briefly, checks the finalists and races them against cuFFT and the rival recipe. The entry has no
// program where cuFFT won. Throws the reason where no race could be held.
Entry plan_on_demand(const Workload& workload, Workbench& bench, const Markers& markers,
                     std::string_view rival = {});

}  // namespace fftune
