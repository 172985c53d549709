#pragma once

#include <string>

#include "runtime/model/rows.hpp"

namespace fftune {

// A plan computes in one of the first two. The others only store a hook's operands.
enum class Precision : int { f32, f64, f16, bf16, boolean };

std::string to_string(Precision precision);

FFTUNE_ANYWHERE constexpr int scalar_bytes(Precision precision) {
  if (precision == Precision::f32 || precision == Precision::f64) return precision == Precision::f32 ? 4 : 8;
  return precision == Precision::boolean ? 1 : 2;
}

}  // namespace fftune
