#pragma once

#include <cstdint>
#include <vector>

namespace fftune {

// Ascending, with repeats.
inline std::vector<int64_t> prime_factors(int64_t n) {
  std::vector<int64_t> factors;
  for (int64_t p = 2; p * p <= n; ++p) {
    for (; n % p == 0; n /= p) factors.push_back(p);
  }
  if (n > 1) factors.push_back(n);
  return factors;
}

inline int64_t largest_prime_factor(int64_t n) { return n == 1 ? 1 : prime_factors(n).back(); }

// Ascending, 1 and n included.
inline std::vector<int> divisors(int n) {
  std::vector<int> found;
  for (int d = 1; d <= n; ++d) {
    if (n % d == 0) found.push_back(d);
  }
  return found;
}

}  // namespace fftune
