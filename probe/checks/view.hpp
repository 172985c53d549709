#pragma once

#include <cstdint>

#include "runtime/model/precision.hpp"

namespace fftune {

// The scalars of a buffer, on the device that holds it.
struct View {
  void* data = nullptr;
  Precision precision = Precision::f32;
  Rows rows;

  FFTUNE_ANYWHERE double get(int64_t index) const {
    const int64_t at = rows.offset(index);
    if (precision == Precision::f64) return static_cast<const double*>(data)[at];
    if (precision == Precision::f32) return static_cast<const float*>(data)[at];
    if (precision == Precision::boolean) return static_cast<const uint8_t*>(data)[at] != 0 ? 1 : 0;
    const uint32_t half = static_cast<const uint16_t*>(data)[at];
    if (precision == Precision::bf16) return __builtin_bit_cast(float, half << 16);
    const uint32_t bits = (half & 0x8000) << 16 | (half & 0x7fff) << 13;
    return __builtin_bit_cast(float, (half & 0x7c00) == 0x7c00 ? bits | 0x7f800000 : bits) * kHalfBias;
  }

  // Half precisions are cut short rather than rounded.
  FFTUNE_ANYWHERE void set(int64_t index, double value) const {
    const int64_t at = rows.offset(index);
    if (precision == Precision::f64) {
      static_cast<double*>(data)[at] = value;
    } else if (precision == Precision::f32) {
      static_cast<float*>(data)[at] = static_cast<float>(value);
    } else if (precision == Precision::boolean) {
      static_cast<uint8_t*>(data)[at] = value != 0 ? 1 : 0;
    } else {
      const bool brain = precision == Precision::bf16;
      const auto bits = __builtin_bit_cast(uint32_t, static_cast<float>(brain ? value : value / kHalfBias));
      static_cast<uint16_t*>(data)[at] = brain ? bits >> 16 : (bits >> 16 & 0x8000) | (bits >> 13 & 0x7fff);
    }
  }

 private:
  static constexpr double kHalfBias = 0x1p112;  // between the exponents of f16 and f32
};

}  // namespace fftune
