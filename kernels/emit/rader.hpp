// The indices of Rader's algorithm. For a prime p with the primitive root g, and w = exp(sign * 2 pi i / p),
//
//   X[g^j] = x[0] + sum over i < p - 1 of x[g^i] * w^(g^(i + j)).
//
// That correlation is a transform, a multiplication by fixed weights, and the same transform again, of length
// p - 1 or with zeros to any length from 2 p - 3. Its value j lies at place g^j of the prime's digit all
// along, so the result is in order. x[0] joins at frequency 0, which also gives X[0].
#pragma once

#include <fmt/format.h>

#include "kernels/emit/stage_writer.hpp"

namespace fftune {

class Rader {
 public:
  Rader(KernelParts& kernel, int digit)
      : kernel_(kernel),
        digit_(digit),
        prime_(kernel.tiling.digits[digit].extent),
        length_(kernel.tiling.digits[digit].room - 1),
        axis_(kernel.tiling.digits[digit + 1].axis) {}

  // False for the zeros.
  Condition holds(const Position& at) const { return at_most(index(at), prime_ - 2); }

  // The position of that value of the input and of the output.
  Position outside(Position at) const {
    const Index j = index(at);
    const Index lanes = j + -j.constant();
    const std::string power = kernel_.indices.declare(
        "unsigned",
        fmt::format("load_constant({}).x",
                    kernel_.indices.pointer("table", lanes + kernel_.constants.powers(prime_, length_))));
    at[digit_] = kernel_.indices.variable(
        fmt::format("{} * {}U % {}U", power, power_of_root(prime_, j.constant()), prime_), prime_ - 1);
    return at;
  }

  // Its position between the stages, where the zeros have places too.
  Position within(const Position& at) const {
    const Condition held = holds(at);
    Position placed = held.never() ? at : outside(at);
    const Index beyond = index(at) + 1;
    if (held.never()) {
      placed[digit_] = beyond;
    } else if (!held.always()) {
      placed[digit_] = kernel_.indices.variable(
          fmt::format("{} ? {} : {}", held.text(), placed[digit_].text(), beyond.text()), length_);
    }
    return placed;
  }

  Index frequency(const Position& at) const { return kernel_.at.along(axis_, at, &Digit::weight); }

  // In the table of constants.
  Index weight(const Position& at, int sign) const {
    return frequency(at) + kernel_.constants.convolution_weights(prime_, length_, sign);
  }

 private:
  Index index(const Position& at) const { return kernel_.at.along(axis_, at, &Digit::span); }

  KernelParts& kernel_;
  int digit_, prime_, length_, axis_;
};

}  // namespace fftune
