// Whether a stored plan is still what its recipe gives.
#pragma once

#include "kernels/recipe.hpp"
#include "runtime/table/table.hpp"

namespace fftune {

// What this build makes of an entry's recipe, for its GPU and under the limits that its marks name. Throws
// FFTUNE_ERROR_ARGUMENT if it makes nothing of it.
Draft redraft(const Entry& entry);

// A plan is stale when its recipe no longer gives the same program, and a win of cuFFT's when the kernel
// generator has changed at all. A plan for an architecture whose limits are unknown cannot be judged, and is
// not stale.
bool is_stale(const Entry& entry);

}  // namespace fftune
