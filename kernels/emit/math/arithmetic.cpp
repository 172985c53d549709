#include "kernels/emit/math/arithmetic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace fftune {
namespace {

// Products of roots that cancel do so only to the precision of long double.
bool is_unit(long double factor) { return std::abs(std::abs(factor) - 1) < 1e-18L; }

std::string literal(long double value, Precision precision) {
  return precision == Precision::f32 ? fmt::format("{:.8e}f", static_cast<float>(value))
                                     : fmt::format("{:.16e}", static_cast<double>(value));
}

}  // namespace

Root unit_root(int64_t k, int64_t n) {
  k = (k % n + n) % n;
  if (2 * k > n) return std::conj(unit_root(n - k, n));
  if (4 * k > n) return -std::conj(unit_root(n - 2 * k, 2 * n));
  if (8 * k > n) {
    const Root mirrored = unit_root(n - 4 * k, 4 * n);
    return {mirrored.imag(), mirrored.real()};
  }
  const long double angle = 2 * std::numbers::pi_v<long double> * k / n;
  return {std::cos(angle), 8 * k == n ? std::cos(angle) : std::sin(angle)};
}

Scalar Arithmetic::input(const std::string& expression) {
  nodes_.push_back({.operation = Operation::input, .name = expression, .declared = true});
  return {static_cast<int>(nodes_.size()) - 1};
}

int Arithmetic::intern(Operation operation, int a, int b, long double ratio) {
  const auto [found, added] =
      known_.try_emplace({operation, a, b, static_cast<double>(ratio)}, static_cast<int>(nodes_.size()));
  if (added) nodes_.push_back({operation, a, b, ratio, fmt::format("v{}", found->second)});
  return found->second;
}

Scalar Arithmetic::add(Scalar a, Scalar b) {
  if (a.node < 0) return b;
  if (b.node < 0) return a;
  if (a.node == b.node) return Scalar{a.node} * (a.factor + b.factor);
  // The sum keeps the factor of `a`: none if possible, else the larger, so that the ratio is at most 1.
  const auto rank = [](Scalar s) {
    return std::tuple(is_unit(s.factor), static_cast<double>(std::abs(s.factor)), -s.node);
  };
  if (rank(b) > rank(a)) std::swap(a, b);
  return {intern(Operation::sum, a.node, b.node, b.factor / a.factor), a.factor};
}

Scalar Arithmetic::settle(Scalar value) {
  if (is_unit(value.factor)) return value;
  return {intern(Operation::multiple, value.node, -1, std::abs(value.factor)),
          std::copysign(1, value.factor)};
}

Scalar Arithmetic::multiply(Scalar a, Scalar b) {
  if (a.node < 0 || b.node < 0) return {};
  a = settle(a);
  b = settle(b);
  return {intern(Operation::product, a.node, b.node, 1), a.factor * b.factor};
}

Value Arithmetic::multiply(const Value& a, const Value& b) {
  const Scalar re_re = multiply(a.re, b.re);
  const Scalar im_im = multiply(a.im, b.im);
  const Scalar re_im = multiply(a.re, b.im);
  const Scalar im_re = multiply(a.im, b.re);
  return {add(re_re, -im_im), add(re_im, im_re)};
}

Value Arithmetic::add(const Value& a, const Value& b) {
  const size_t before = nodes_.size();
  const Value sum{add(a.re, b.re), add(a.im, b.im)};
  if (nodes_.size() == before + 2) nodes_.back().paired = true;
  return sum;
}

Value Arithmetic::rotate(const Value& a, Root by) {
  return add(a * by.real(), Value{-a.im, a.re} * by.imag());
}

void Arithmetic::need(int node) {
  if (node < 0 || std::exchange(nodes_[node].needed, true)) return;
  need(nodes_[node].a);
  need(nodes_[node].b);
}

std::string Arithmetic::use(Scalar value) {
  if (value.node < 0) return "0";
  value = settle(value);
  need(value.node);
  return (value.factor < 0 ? "-" : "") + nodes_[value.node].name;
}

std::string Arithmetic::declarations(Precision precision, bool packed) {
  const auto expression = [&](const Node& node) {
    const std::string& a = nodes_[node.a].name;
    const std::string weight = is_unit(node.ratio) ? "" : literal(std::abs(node.ratio), precision) + " * ";
    if (node.operation == Operation::multiple) return weight + a;
    const char sign = node.operation == Operation::product ? '*' : node.ratio < 0 ? '-' : '+';
    return fmt::format("{} {} {}{}", a, sign, weight, nodes_[node.b].name);
  };
  std::string text;
  for (auto node = nodes_.begin(); node != nodes_.end(); ++node) {
    if (!node->needed || std::exchange(node->declared, true)) continue;
    const auto twin = node + 1;
    if (packed && twin != nodes_.end() && twin->paired && twin->needed &&
        !std::exchange(twin->declared, true)) {
      text +=
          fmt::format("  const auto [{}, {}] = packed_sum({{{}, {}}}, {{{}, {}}}, {{{}, {}}});\n", node->name,
                      twin->name, nodes_[node->a].name, nodes_[twin->a].name, literal(node->ratio, precision),
                      literal(twin->ratio, precision), nodes_[node->b].name, nodes_[twin->b].name);
    } else {
      text += fmt::format("  const Real {} = {};\n", node->name, expression(*node));
    }
  }
  return text;
}

int Arithmetic::operations() const {
  return static_cast<int>(std::ranges::count_if(
      nodes_, [](const Node& node) { return node.needed && node.operation != Operation::input; }));
}

}  // namespace fftune
