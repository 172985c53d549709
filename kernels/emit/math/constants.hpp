#pragma once

#include <map>
#include <string>
#include <tuple>

#include "runtime/model/workload.hpp"

namespace fftune {

// A kernel's table of complex constants, rounded from long double. Offsets count complex values.
class Constants {
 public:
  explicit Constants(Precision precision) : precision_(precision) {}

  // exp(sign * 2 pi i * row * column / (rows * columns)) at row * columns + column.
  int64_t twiddles(int rows, int columns, int sign);
  // The DFT matrix in the form that matrix_dft() reads.
  int64_t fragments(int radix, int sign);

  const std::string& bytes() const { return bytes_; }

 private:
  // Registers a section, and says whether it still has to be written.
  bool begin(int rows, int columns, int sign, int64_t& offset);
  void append(long double x, long double y);

  Precision precision_;
  std::string bytes_;
  std::map<std::tuple<int, int, int>, int64_t> sections_;
};

}  // namespace fftune
