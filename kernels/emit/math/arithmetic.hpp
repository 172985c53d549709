// Straight-line real arithmetic, recorded as a graph and simplified as it is built.
#pragma once

#include <complex>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/model/workload.hpp"

namespace fftune {

// factor * node. The factor stays pending until an addition can absorb it into a fused multiply-add.
struct Scalar {
  int node = -1;  // none: exactly zero
  long double factor = 1;

  Scalar operator*(long double by) const { return by == 0 ? Scalar{} : Scalar{node, factor * by}; }
  Scalar operator-() const { return *this * -1; }
};

struct Value {
  Scalar re, im;

  Value conjugate() const { return {re, -im}; }
  Value operator*(long double by) const { return {re * by, im * by}; }
};

using Root = std::complex<long double>;

// exp(2 pi i k / n), with exact zeros and exact symmetry between octants.
Root unit_root(int64_t k, int64_t n);

class Arithmetic {
 public:
  // A value that the surrounding code provides.
  Scalar input(const std::string& expression);
  Value complex_input(const std::string& name) { return {input(name + ".x"), input(name + ".y")}; }

  Scalar add(Scalar a, Scalar b);
  Scalar multiply(Scalar a, Scalar b);
  Value add(const Value& a, const Value& b);
  Value subtract(const Value& a, const Value& b) { return add(a, b * -1); }
  Value multiply(const Value& a, const Value& b);
  Value rotate(const Value& a, Root by);

  // Marks the value as needed, and returns the expression that names it.
  std::string use(Scalar value);
  // Declares the needed nodes that no earlier call declared.
  // If `packed`, the two parts of a complex sum are one instruction.
  std::string declarations(Precision precision, bool packed);
  // How many operations the needed nodes are.
  int operations() const;

 private:
  enum class Operation : int { input, sum, product, multiple };  // a + ratio * b, a * b, ratio * a

  struct Node {
    Operation operation;
    int a = -1, b = -1;
    long double ratio = 1;
    std::string name;
    bool needed = false;
    bool declared = false;
    bool paired = false;  // with the node before it, as the parts of one complex sum
  };

  int intern(Operation operation, int a, int b, long double ratio);
  Scalar settle(Scalar value);
  void need(int node);

  std::vector<Node> nodes_;
  std::map<std::tuple<Operation, int, int, double>, int> known_;
};

}  // namespace fftune
