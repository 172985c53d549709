// From a family's forward passes over one field to the whole step: its middle, the way back, fields and
// hooks.
#pragma once

#include "kernels/families/family.hpp"

namespace fftune {

// The plain transform that a filter starts with.
Workload forward_half(Workload filter);

// Follows a decomposition of that transform with a pass that transforms nothing, and so has room for any
// middle. The spectrum then lies in the workspace.
void add_lone_middle(Decomposition& decomposition, const Workload& filter);

// For passes in the order in which they run, of which a filter's last has no sink.
void complete(Decomposition& decomposition, const Workload& workload);

}  // namespace fftune
