#pragma once

#include <map>
#include <string>
#include <tuple>

#include "runtime/model/workload.hpp"

namespace fftune {

// g^n modulo a prime, for its least primitive root g.
int power_of_root(int prime, int64_t n);

// A kernel's table of complex constants, rounded from long double. Offsets count complex values.
class Constants {
 public:
  explicit Constants(Precision precision) : precision_(precision) {}

  // exp(sign * 2 pi i * row * column / (rows * columns)) at row * columns + column.
  int64_t twiddles(int rows, int columns, int sign);
  // exp(-i pi k / 2n) for k below n.
  int64_t quarter_turns(int n);
  // The DFT matrix in the form that matrix_dft() reads.
  int64_t fragments(int radix, int sign);
  // For Rader's algorithm, with g the prime's least primitive root and n below `length`: g^n modulo the
  // prime; and the weights c for which exp(sign * 2 pi i g^n / prime) = sum of c[f] * exp(-2 pi i n f /
  // length).
  int64_t powers(int prime, int length);
  int64_t convolution_weights(int prime, int length, int sign);

  const std::string& bytes() const { return bytes_; }

 private:
  enum class Section : int { twiddles, fragments, powers, weights, quarter_turns };

  // Registers a section, and says whether it still has to be written.
  bool begin(Section kind, int rows, int columns, int sign, int64_t& offset);
  void append(long double x, long double y);

  Precision precision_;
  std::string bytes_;
  std::map<std::tuple<Section, int, int, int>, int64_t> sections_;
};

}  // namespace fftune
