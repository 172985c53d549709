// Seeded hooks. Each is one text, which is both the code of a plan and a host function on std::complex.
#pragma once

#include <complex>
#include <functional>
#include <map>

#include "support/random_workloads.hpp"

namespace fftune {
namespace plain {

using Number = std::complex<double>;

// All that a hook can see. Real numbers have no imaginary part.
struct HookedPoint {
  std::map<std::string, std::vector<Number>> operands;
  std::vector<Number> values = std::vector<Number>(kMaxFields);
  double item = 0, field = 0, z = 0, y = 0, x = 0;

  Number& operator[](const char* name) { return operands.try_emplace(name, 1).first->second[0]; }
};

inline Number expi(double angle) { return std::polar(1.0, angle); }

struct Hook {
  Moment moment;
  bool needs_complex;
  std::string code, operands;  // each of those is one letter
  std::function<void(HookedPoint&)> run;
};

// Their letters: u, t and w have the type of `value`. v, g and e are real, s is a scalar on the host, c a
// complex one, and b is bool.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are statements.
#define FFTUNE_PLAIN_HOOK(moment, needs_complex, operands, ...)                                              \
  Hook {                                                                                                     \
    Moment::moment, needs_complex, #__VA_ARGS__, operands, [](HookedPoint& at) {                             \
      [[maybe_unused]] Number &value = at.values[0], &u = at["u"], &t = at["t"], &w = at["w"], &e = at["e"], \
                              &c = at["c"];                                                                  \
      [[maybe_unused]] const double v = at["v"].real(), g = at["g"].real(), s = at["s"].real(),              \
                                    b = at["b"].real(), item = at.item, field = at.field, iz = at.z,         \
                                    iy = at.y, ix = at.x, kz = at.z, ky = at.y, kx = at.x;                   \
      __VA_ARGS__                                                                                            \
    }                                                                                                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
inline const std::vector<Hook> kSignalHooks{
    FFTUNE_PLAIN_HOOK(before, false, "u", value = u;),
    FFTUNE_PLAIN_HOOK(before, false, "uvs", value = u * v + s;),
    FFTUNE_PLAIN_HOOK(before, false, "ub", if (b) { value = u * u; } else if (real(u) > 0) { value = 1; } else { value = -u; }),
    FFTUNE_PLAIN_HOOK(before, false, "u", value = u + sin(ix + 2 * iy + 3 * iz) + cos(item + 5 * field);),
    FFTUNE_PLAIN_HOOK(before, true, "uvc", value = c * u * expi(v + norm(u));),
    FFTUNE_PLAIN_HOOK(after, false, "w", w = value;),
    FFTUNE_PLAIN_HOOK(after, false, "ws", w += s * value;),
    FFTUNE_PLAIN_HOOK(after, false, "we", w = conj(value) * cos(ix - iy + 2 * iz + item - 3 * field); e = norm(value) + 1;),
    FFTUNE_PLAIN_HOOK(after, false, "wg", if (g > 0) w = value + g;),
    FFTUNE_PLAIN_HOOK(after, false, "u", u += value;),
};
inline const std::vector<Hook> kSpectrumHooks{
    FFTUNE_PLAIN_HOOK(before, false, "u", value = u;),
    FFTUNE_PLAIN_HOOK(before, true, "uv", value = u * v + expi(kx + 2 * ky + 3 * kz + item);),
    FFTUNE_PLAIN_HOOK(before, false, "us", value = s + u * cos(kx - ky + 2 * kz);),
    FFTUNE_PLAIN_HOOK(middle, false, "t", value *= t;),
    FFTUNE_PLAIN_HOOK(middle, false, "gs", value = value * g * cos(kx + 2 * ky - kz + item) + s;),
    FFTUNE_PLAIN_HOOK(middle, false, "t", if (norm(value) > 1) value /= abs(value); value += t;),
    FFTUNE_PLAIN_HOOK(middle, true, "tc", value = value * expi(kx * 2 - ky + kz) + c * conj(value) + t * abs(value);),
    FFTUNE_PLAIN_HOOK(after, false, "w", w = value;),
    FFTUNE_PLAIN_HOOK(after, false, "wg", w += g * value * sin(1 + kx + ky - kz + item);),
    FFTUNE_PLAIN_HOOK(after, false, "e", e += norm(value);),
};
// clang-format on
#undef FFTUNE_PLAIN_HOOK

// Each field that comes out is a sum over those that go in, by the components of `m`.
inline Hook mixing(int in, int out) {
  const std::string code = "decltype(+value[0]) sums[" + std::to_string(out) +
                           "]{};\n#pragma unroll\nfor (int n = 0; n < " + std::to_string(in * out) +
                           "; ++n) sums[n / " + std::to_string(in) + "] += m[n] * value[n % " +
                           std::to_string(in) + "];\n#pragma unroll\nfor (int f = 0; f < " +
                           std::to_string(out) + "; ++f) value[f] = sums[f] * cos(kx + f * ky - kz) + 1;";
  return {Moment::middle, false, code, "m", [=](HookedPoint& at) {
            std::vector<Number> sums(kMaxFields);
            for (int n = 0; n < in * out; ++n) sums[n / in] += at.operands["m"][n] * at.values[n % in];
            for (int f = 0; f < out; ++f) at.values[f] = sums[f] * std::cos(at.x + f * at.y - at.z) + 1.0;
          }};
}

inline std::vector<Hook> hooks_for(const Workload& workload, Moment moment) {
  if (moment == Moment::middle && workload.fields[0] > 0)
    return {mixing(workload.fields[0], workload.fields[1])};
  const bool spectral = workload.is_spectral(moment);
  std::vector<Hook> found = spectral ? kSpectrumHooks : kSignalHooks;
  std::erase_if(found, [&](const Hook& hook) {
    return hook.moment != moment ||
           (hook.needs_complex && (spectral ? workload.real_modes() : workload.real()));
  });
  return found;
}

}  // namespace plain

// Dense, or with gaps, its axes in another order, or, if it is only read, with some that broadcast.
inline Extents5 random_strides(const Extents5& extents, bool written, std::mt19937_64& random) {
  if (random() % 2 == 0) return dense_strides(extents);
  std::array<size_t, 5> order{4, 3, 2, 1, 0};
  if (random() % 3 == 0) std::swap(order[random() % 5], order[random() % 5]);
  Extents5 strides{};
  int64_t span = 1;
  for (const size_t a : order) {
    if (!written && random() % 3 == 0) continue;
    strides[a] = span + (random() % 4 == 0 ? 1 : 0);
    span = strides[a] * extents[a];
  }
  return strides;
}

// With at least one hook and, if asked and it is a filter, with fields.
inline Workload random_hooks(Workload workload, bool with_fields, std::mt19937_64& random) {
  const bool coupled = with_fields && workload.is_filter();
  for (int& count : workload.fields)
    count = coupled ? static_cast<int>(draw_between(1, random() % 4 == 0 ? kMaxFields : 3, random)) : 0;
  if (random() % 2 == 0) workload.fields[1] = workload.fields[0];
  const uint64_t moments = workload.is_filter() ? draw_between(1, 7, random) | (coupled ? 2 : 0)
                                                : std::array{1, 4, 5}.at(random() % 3);
  const bool same_sides = workload.is_filter() && workload.fields[0] == workload.fields[1];
  if (moments != 2 || !same_sides) workload.inplace = false;
  if ((moments & 1) != 0) workload.in_strides = {};
  if ((moments & 2) != 0) workload.real_factors = false;
  if ((moments & 4) != 0) workload.out_strides = {};

  Hooks hooks;
  for (const Moment moment : {Moment::after, Moment::middle, Moment::before}) {
    if ((moments >> static_cast<int>(moment) & 1) == 0) continue;
    const auto is_declared = [&](char letter) {
      return std::ranges::count(hooks.operands, std::string(1, letter), &Declared::name) > 0;
    };
    std::vector<plain::Hook> choices = plain::hooks_for(workload, moment);
    std::erase_if(choices, [&](const plain::Hook& hook) {  // an array that would lie on two sides
      return (moment == Moment::after && hook.operands == "u" && !same_sides) ||
             (moment == Moment::middle && hook.operands == "gs" && is_declared('g'));
    });
    const plain::Hook& hook = choices.at(random() % choices.size());
    hooks.code.at(static_cast<size_t>(moment)) = hook.code;
    const bool real = workload.is_spectral(moment) ? workload.real_modes() : workload.real();
    for (const char letter : hook.operands) {
      if (is_declared(letter)) continue;
      const auto is = [&](std::string_view letters) { return letters.find(letter) != std::string::npos; };
      Declared operand{.name = {letter}, .precision = workload.precision, .on_host = is("sc")};
      operand.width = is("c") || (is("utw") && !real) ? 2 : 1;
      if (random() % 4 == 0)
        operand.precision = static_cast<Precision>(random() % (operand.width == 2 ? 2 : 4));
      if (is("b")) operand.precision = Precision::boolean;
      if (is("m")) operand.components = workload.fields[0] * workload.fields[1];
      Extents5 extents = workload.extents_at(moment);
      if (is("m")) extents[1] = operand.components;
      if (!operand.on_host)
        operand.strides = random_strides(extents, moment == Moment::after && is("uwe"), random);
      hooks.operands.push_back(operand);
    }
  }
  return with_hooks(workload, hooks);
}

}  // namespace fftune
