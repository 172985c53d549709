// What validation does to each value, for the GPU and the host alike.
#pragma once

#include <cstdint>

#include "runtime/model/workload.hpp"

namespace fftune {

// The finaliser of SplitMix64.
FFTUNE_ANYWHERE inline uint64_t scramble(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

constexpr uint64_t kGoldenStep = 0x9e3779b97f4a7c15;

// Uniform noise that can be computed again at any index, so that no copy of an input need be kept.
struct Noise {
  uint64_t seed = 0;
  Precision precision = Precision::f64;  // to which values are rounded
  double amplitude = 1;
  int64_t first = 0;
  double mean = 0;
  Rows layout;  // a value depends on where it lies, so that items which overlap agree

  FFTUNE_ANYWHERE double operator()(int64_t index) const {
    const auto bits =
        static_cast<int64_t>(scramble(scramble(seed) + kGoldenStep * layout.offset(first + index)));
    const double value = mean + static_cast<double>(bits) * 0x1p-63 * amplitude;
    if (precision == Precision::boolean) return value > mean ? 1 : 0;
    if (precision > Precision::f64) return static_cast<double>(static_cast<int>(value * 64)) / 64;
    return precision == Precision::f32 ? static_cast<float>(value) : value;
  }
};

// Not Hermitian. They stay away from zero, or a small result could be mostly cancellation, which no bound
// covers.
inline Noise factor_noise(uint64_t seed, Precision precision) {
  return {.seed = ~seed, .precision = precision, .mean = 2};
}

// A word's share of a checksum, which is the sum of the shares.
FFTUNE_ANYWHERE inline uint64_t checksum_share(uint32_t word, int64_t index) {
  return scramble(word + kGoldenStep * (index + 1));
}

// How far a result is from its reference. A NaN makes `error_squares` NaN.
struct Distance {
  double error_squares = 0;
  double reference_squares = 0;
  double excess = 0;  // the most that an error exceeds its relative tolerance by

  FFTUNE_ANYWHERE void add(double result, double reference, double relative_tolerance) {
    const double error = result > reference ? result - reference : reference - result;
    merge({error * error, reference * reference,
           error - relative_tolerance * (reference < 0 ? -reference : reference)});
  }

  FFTUNE_ANYWHERE void merge(const Distance& other) {
    error_squares += other.error_squares;
    reference_squares += other.reference_squares;
    if (other.excess > excess) excess = other.excess;
  }
};

}  // namespace fftune
