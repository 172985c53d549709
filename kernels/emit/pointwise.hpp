// Each hook as a kernel of its own, for the unfused executor. These share no addressing with the passes that
// are checked against them.
#pragma once

#include "kernels/recipe.hpp"

namespace fftune {

// It starts the message about code that does not compile.
constexpr std::string_view kBadHooks = "the hooks do not compile: ";

// A step for each hook, in order. `before` writes a dense output, `after` reads a dense input, and `middle`
// does both, which may be in place where as many fields come out as go in.
Draft draft_pointwise(const Workload& workload, Alignments alignments);

}  // namespace fftune
