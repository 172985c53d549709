#pragma once

#include <vector>

#include "kernels/families/pass.hpp"

namespace fftune {

constexpr size_t kMaxPermutationRank = 8;

// A pass that makes axis order[i] of each dense batch item the sink's axis i. Extents are slowest first.
// The ports are both real or both complex, and must not overlap.
Pass permutation(const std::vector<int64_t>& extents, const std::vector<int>& order, const Port& source,
                 const Port& sink);

}  // namespace fftune
