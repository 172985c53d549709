// The workloads that tuning can help.
#pragma once

#include <string>

#include "runtime/model/workload.hpp"
#include "runtime/support/factors.hpp"

namespace fftune {

constexpr int64_t kLongestAxis = 32768;
constexpr int64_t kLargestPrime = 1021;

// Which limit keeps every kernel of ours from this workload; empty if none does.
inline std::string beyond_our_kernels(const Workload& workload, int64_t longest = kLongestAxis,
                                      int64_t largest_prime = kLargestPrime) {
  using std::to_string;
  if (std::ranges::any_of(workload.basis,
                          [](Basis basis) { return wall_type(basis) == 1 || wall_type(basis) == 4; }))
    return "our kernels have the cosines and sines of types 2 and 3 only";
  if (workload.walled() && workload.windowed())
    return "our kernels have no -from or -keep beside cosines and sines";
  for (const int64_t length : workload.shape()) {
    if (length > longest)
      return "the length " + to_string(length) + " exceeds our kernels' limit of " + to_string(longest);
    if (const int64_t prime = largest_prime_factor(length); prime > largest_prime) {
      return "the length " + to_string(length) + " has the prime factor " + to_string(prime) +
             ", and our kernels stop at " + to_string(largest_prime);
    }
  }
  return {};
}

}  // namespace fftune
