// The transform along one axis. Cosines and sines are unnormalised, as in SciPy and FFTW.
#pragma once

namespace fftune {

// `none` is for the leading axes that a workload with walls does not have.
enum class Basis : int { fft, dct1, dct2, dct3, dct4, dst1, dst2, dst3, dst4, none };

// A cosine or a sine.
constexpr bool is_wall(Basis basis) { return basis != Basis::fft && basis != Basis::none; }
constexpr bool is_sine(Basis basis) { return is_wall(basis) && basis >= Basis::dst1; }
// From 1 to 4, or 0 if it is no wall.
constexpr int wall_type(Basis basis) { return is_wall(basis) ? (static_cast<int>(basis) - 1) % 4 + 1 : 0; }

// It undoes the other, but for a factor.
constexpr Basis inverse_of(Basis basis) {
  const int type = wall_type(basis);
  return static_cast<Basis>(static_cast<int>(basis) + (type == 2 ? 1 : type == 3 ? -1 : 0));
}

}  // namespace fftune
