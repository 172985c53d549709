#include "kernels/emit/math/constants.hpp"

#include <cuda_fp16.h>

#include <array>

#include "kernels/emit/math/arithmetic.hpp"
#include "kernels/schedule/tiling.hpp"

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

}  // namespace

bool Constants::begin(int rows, int columns, int sign, int64_t& offset) {
  const int64_t start = round_up(std::ssize(bytes_), kLineBytes);
  const auto [section, added] =
      sections_.try_emplace({rows, columns, sign}, start / (2 * scalar_bytes(precision_)));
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
  if (!begin(rows, columns, sign, offset)) return offset;
  for (int n = 0; n < rows * columns; ++n) {
    const Root root = unit_root(sign * (n / columns) * (n % columns), rows * columns);
    append(root.real(), root.imag());
  }
  return offset;
}

int64_t Constants::fragments(int radix, int sign) {
  int64_t offset = 0;
  if (!begin(radix, 0, sign, offset)) return offset;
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
