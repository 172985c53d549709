#include "kernels/emit/math/constants.hpp"

#include <cuda_fp16.h>

#include <algorithm>
#include <array>

#include "kernels/emit/math/arithmetic.hpp"
#include "kernels/schedule/tiling.hpp"
#include "runtime/support/factors.hpp"

namespace fftune {
namespace {

constexpr int kLineBytes = 128;
// Keeps the remainders of the weights clear of subnormal halves; matrix_dft() divides it out.
constexpr long double kHalfScale = 1024;

template <class T, size_t kCount>
std::string bytes_of(const std::array<T, kCount>& values) {
  return {reinterpret_cast<const char*>(values.data()), sizeof values};
}

std::string split_into_halves(long double x, long double y) {
  const auto round = [](long double value) { return __float2half_rn(static_cast<float>(value)); };
  x *= kHalfScale;
  y *= kHalfScale;
  return bytes_of(
      std::array{round(x), round(y), round(x - __half2float(round(x))), round(y - __half2float(round(y)))});
}

int power(int64_t base, int64_t exponent, int modulus) {
  int64_t result = 1;
  for (; exponent > 0; exponent /= 2, base = base * base % modulus) {
    if (exponent % 2 == 1) result = result * base % modulus;
  }
  return static_cast<int>(result);
}

}  // namespace

int power_of_root(int prime, int64_t n) {
  const std::vector<int64_t> factors = prime_factors(prime - 1);
  int root = 2;
  while (std::ranges::any_of(factors,
                             [&](int64_t factor) { return power(root, (prime - 1) / factor, prime) == 1; }))
    ++root;
  return power(root, n, prime);
}

bool Constants::begin(Section kind, int rows, int columns, int sign, int64_t& offset) {
  const int64_t start = round_up(std::ssize(bytes_), kLineBytes);
  const auto [section, added] =
      sections_.try_emplace({kind, rows, columns, sign}, start / (2 * scalar_bytes(precision_)));
  if (added) bytes_.resize(start);
  offset = section->second;
  return added;
}

void Constants::append(long double x, long double y) {
  bytes_ += precision_ == Precision::f32
                ? bytes_of(std::array{static_cast<float>(x), static_cast<float>(y)})
                : bytes_of(std::array{static_cast<double>(x), static_cast<double>(y)});
}

int64_t Constants::twiddles(int rows, int columns, int sign) {
  int64_t offset = 0;
  if (!begin(Section::twiddles, rows, columns, sign, offset)) return offset;
  for (int n = 0; n < rows * columns; ++n) {
    const Root root = unit_root(sign * (n / columns) * (n % columns), rows * columns);
    append(root.real(), root.imag());
  }
  return offset;
}

int64_t Constants::quarter_turns(int n) {
  int64_t offset = 0;
  if (!begin(Section::quarter_turns, n, 0, 0, offset)) return offset;
  for (int k = 0; k < n; ++k) append(unit_root(-k, 4 * n).real(), unit_root(-k, 4 * n).imag());
  return offset;
}

int64_t Constants::powers(int prime, int length) {
  int64_t offset = 0;
  if (!begin(Section::powers, prime, length, 0, offset)) return offset;
  for (int n = 0; n < length; ++n) append(power_of_root(prime, n), 0);
  return offset;
}

int64_t Constants::convolution_weights(int prime, int length, int sign) {
  int64_t offset = 0;
  if (!begin(Section::weights, prime, length, sign, offset)) return offset;
  std::vector<Root> values(length), roots(length);
  for (int n = 0; n < length; ++n) {
    values[n] = unit_root(sign * power_of_root(prime, n), prime);
    roots[n] = unit_root(n, length);
  }
  for (int f = 0; f < length; ++f) {
    Root sum = 0;
    for (int n = 0; n < length; ++n) sum += values[n] * roots[n * f % length];
    append(sum.real() / length, sum.imag() / length);
  }
  return offset;
}

int64_t Constants::fragments(int radix, int sign) {
  int64_t offset = 0;
  if (!begin(Section::fragments, radix, 0, sign, offset)) return offset;
  const int parts = radix / 4;
  for (int n = 0; n < parts * parts * kWarp; ++n) {
    const int lane = n % kWarp;
    const int input = n / kWarp % parts * 4 + lane % 4;
    const int output = n / kWarp / parts * 4 + lane / 8;
    // The weights of the input's real and imaginary part in the output's real part, or in its imaginary one.
    const Root weights =
        std::conj(unit_root(sign * input * output, radix)) * (lane / 4 % 2 ? Root(0, 1) : Root(1));
    if (precision_ == Precision::f32) {
      bytes_ += split_into_halves(weights.real(), weights.imag());
    } else {
      append(weights.real(), weights.imag());
    }
  }
  return offset;
}

}  // namespace fftune
