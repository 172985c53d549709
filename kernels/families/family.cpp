#include "kernels/families/family.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernels/factors.hpp"
#include "kernels/families/families.hpp"

namespace fftune {
namespace {

constexpr int64_t kMaxLength = 2048;
constexpr int64_t kMaxPrime = 47;

constexpr std::array kFamilies{
    Family{"two-pass", "rows with part of y, then columns with the rest of y and z", two_pass},
    Family{"one-pass", "each block transforms whole grids", one_pass},
    Family{"per-axis", "one pass for each axis", per_axis},
    Family{"transposing", "contiguous transforms with transposes between them", transposing, true},
    Family{"tensor-core", "two passes, with the columns' butterflies as matrix products", tensor_core, true},
};

}  // namespace

std::span<const Family> families() { return kFamilies; }

std::string beyond_our_kernels(const Workload& workload) {
  if (!workload.plain()) return "our kernels take neither filters nor strides";
  for (const int64_t length : workload.shape()) {
    if (length > kMaxLength)
      return fmt::format("the length {} exceeds our kernels' limit of {}", length, kMaxLength);
    if (const int64_t prime = largest_prime_factor(length); prime > kMaxPrime) {
      return fmt::format("the length {} has the prime factor {}, and our butterflies stop at {}", length,
                         prime, kMaxPrime);
    }
  }
  return {};
}

std::vector<Decomposition> decompositions(const Family& family, const Workload& workload,
                                          const DeviceLimits& limits) {
  if (!beyond_our_kernels(workload).empty()) return {};
  std::vector<Decomposition> found = family.decompose(workload, limits);
  for (Decomposition& decomposition : found) {
    decomposition.family = family.name;
    for (Pass& pass : decomposition.passes) {
      pass.precision = workload.precision;
      pass.sign = workload.kind == Kind::ic2c ? 1 : -1;
      pass.transposed = workload.kind == Kind::c2r;
    }
    if (workload.kind == Kind::c2r) std::ranges::reverse(decomposition.passes);
    decomposition.passes.back().scaled = true;
  }
  return found;
}

}  // namespace fftune
