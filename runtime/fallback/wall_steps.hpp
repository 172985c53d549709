// The steps that make cosines and sines of one real transform, a thread at a time, for the GPU and the host.
//
// Along each axis, the signal is laid into a periodic *sequence*, whose spectrum is V. Each mode is then
// a V[j] + conj(a) V[-j], and the *orbit* of j and -j gives at most two modes. The way back is the adjoint.
//
//   type   length      the sequence                               a
//   I      2 (N -+ 1)  the signal, then zeros                     1, or i for a sine
//   II     N           even points, then odd ones in reverse      exp(-i pi j / 2 N)
//   III    N           points m and N - m, mixed for Hartley's    (1 + i) / 2, in the order of II
//   IV     2 N         as II of the signal and N zeros            as II, of which it keeps the odd modes
//
// Other sines are cosines with one side reversed, and alternating signs on the other.
#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "runtime/model/rows.hpp"

#ifdef __CUDA_ARCH__
#define FFTUNE_UNROLL _Pragma("unroll")
#else
#define FFTUNE_UNROLL
#endif

namespace fftune {

template <class Real>
struct alignas(2 * sizeof(Real)) Phasor {
  Real re, im;

  FFTUNE_ANYWHERE Phasor conj() const { return {re, -im}; }
  FFTUNE_ANYWHERE Phasor operator+(Phasor b) const { return {re + b.re, im + b.im}; }
  FFTUNE_ANYWHERE Phasor operator*(Real b) const { return {re * b, im * b}; }
  FFTUNE_ANYWHERE Phasor operator*(Phasor b) const { return {re * b.re - im * b.im, re * b.im + im * b.re}; }
};

template <class Real>
struct Orbit {
  uint32_t at[2];    // j and -j
  uint32_t slot[2];  // of its modes
  Phasor<Real> a[2];
  Real lone;  // where j is -j, the weight of its mode on the way back
  bool stored[2];

  FFTUNE_ANYWHERE bool paired() const { return at[0] != at[1]; }
  FFTUNE_ANYWHERE Phasor<Real> back() const {
    return {paired() ? a[0].re : lone * a[0].re, paired() ? a[0].im : 0};
  }
};

struct WallAxis {
  int type;  // 0 if it is periodic
  bool sine, halved;
  uint32_t n, length;                 // of the grid, and of the sequence
  uint32_t points, modes, low;        // that the caller stores; modes from `low` on are the axis's last
  int64_t point_stride, mode_stride;  // in scalars
  const void* twiddles;               // exp(-i pi j / 2 length) up to j = length / 2, from type II on

  // Step m of a walk along the axis joins this point of the signal, if it is below `points`...
  FFTUNE_ANYWHERE uint32_t point(uint32_t m) const {
    return sine && type == 3 ? n - 1 - m : sine && type == 1 ? m - 1 : m;
  }
  // ...and this place in the sequence.
  FFTUNE_ANYWHERE uint32_t place(uint32_t m) const {
    return type != 2 && type != 4 ? m : m % 2 == 0 ? m / 2 : length - 1 - m / 2;
  }
  FFTUNE_ANYWHERE uint32_t mirror(uint32_t m) const { return m == 0 ? 0 : length - m; }

  // Of step m in its own result or, for type III, of its mirror.
  template <class Real>
  FFTUNE_ANYWHERE Real weight(uint32_t m, bool of_mirror, bool back) const {
    if (type == 1) return !sine && !back && (m == 0 || m == n - 1) ? 0.5 : 1;
    if (type != 3) return sine && m % 2 == 1 ? -1 : 1;
    if (m == 0) return of_mirror ? 0 : back ? 2 : 1;
    const bool first_half = m <= length - m;
    const Phasor<Real> w = static_cast<const Phasor<Real>*>(twiddles)[first_half ? m : length - m];
    return of_mirror ? w.re - w.im : first_half ? w.re + w.im : -w.re - w.im;
  }

  // `whole` promises that each of its modes is stored.
  template <class Real>
  FFTUNE_ANYWHERE Orbit<Real> orbit(uint32_t j, bool whole) const {
    Orbit<Real> o{{j, mirror(j)}, {j, mirror(j)}, {}, Real(j == 0 && type != 3 ? 1 : 2)};
    if (type == 2 || type == 4) {
      const Phasor<Real> w = static_cast<const Phasor<Real>*>(twiddles)[j];
      o.a[0] = w;
      o.a[1] = {-w.im, w.re};
      for (uint32_t& k : o.slot) {
        if (type == 4) k = j % 2 == 1 ? k / 2 : n;
        if (sine) k = n - 1 - k;
      }
    } else if (type == 3) {
      for (uint32_t& k : o.slot) k = k < n - k ? 2 * k : 2 * (n - k) - 1;
      o.a[0] = Phasor<Real>{1, 1} * Real(sine && o.slot[0] % 2 == 1 ? -0.5 : 0.5);
      o.a[1] = Phasor<Real>{1, -1} * Real(sine ? -0.5 : 0.5);
    } else if (type == 1) {
      o.a[0] = sine ? Phasor<Real>{0, 1} : Phasor<Real>{1, 0};
      o.slot[0] = sine ? j - 1 : j;
      o.lone = 1;
    }
    const uint32_t gap = n - modes;
    for (int r = 0; r < 2; ++r) {
      uint32_t& k = o.slot[r];
      o.stored[r] =
          (r == 0 || (o.paired() && type != 1 && !halved)) && (whole || k < low || (k >= low + gap && k < n));
      k -= k < low ? 0 : gap;
    }
    return o;
  }
};

// The general steps take more instructions than memory leaves time for, so the usual cases are compiled
// apart.
enum class Form : int {
  any,
  usual,  // type II and periodic axes, with whole arrays of contiguous rows
  box     // and none is periodic
};

struct Walls {
  WallAxis z, y, x;
  int64_t items, point_stride, mode_stride;  // the last two between items
  bool complex_modes;                        // as stored
  // The modes come from the spectrum, go back to it, or both; in which case the stored ones are factors.
  bool analyses, synthesises;
  Form form;

  int rank() const { return z.length > 1 || z.type != 0 ? 3 : y.length > 1 || y.type != 0 ? 2 : 1; }
  FFTUNE_ANYWHERE int64_t row(int64_t item, uint32_t at_z, uint32_t at_y) const {
    return (item * z.length + at_z) * y.length + at_y;
  }

  // The same, in a way that tells the compiler what the form and the rank imply.
  template <Form kForm, int kRank = 3>
  FFTUNE_ANYWHERE Walls known() const {
    const auto axis = [](WallAxis a, bool used) -> WallAxis {
      if (!used) return {0, false, false, 1, 1, 1, 1, 1};
      if (kForm == Form::any) return a;
      return {kForm == Form::box || a.type != 0 ? 2 : 0,
              a.sine,
              kForm != Form::box && a.halved,
              a.n,
              a.n,
              a.n,
              a.n,
              a.n,
              uint32_t(a.point_stride),
              uint32_t(a.mode_stride),
              a.twiddles};
    };
    Walls same = *this;
    same.z = axis(z, kRank > 2);
    same.y = axis(y, kRank > 1);
    same.x = axis(x, true);
    if (kForm != Form::any) same.x.point_stride = 1;
    if (kForm == Form::box) same.x.mode_stride = 1;
    same.complex_modes = kForm != Form::box && complex_modes;
    return same;
  }
};

// A thread takes this many steps along x, evenly spread, so that its loads are in flight together.
template <class Real>
constexpr uint32_t kStepsPerThread = 32 / sizeof(Real);

// An even number.
template <class Real>
FFTUNE_ANYWHERE uint32_t threads_in_row(const Walls& walls) {
  return (walls.x.length + 2 * kStepsPerThread<Real> - 1) / (2 * kStepsPerThread<Real>)*2;
}

// The threads of an item, along z, y and x.
using ThreadExtents = std::array<uint32_t, 3>;

template <class Real>
ThreadExtents order_extents(const Walls& walls) {
  return {walls.z.length, walls.y.length, threads_in_row<Real>(walls)};
}

inline ThreadExtents turn_extents(const Walls& walls) {
  return {walls.z.length / 2 + 1, walls.y.length / 2 + 1, walls.x.length / 2 + 1};
}

// From the signal to the sequence, or back.
template <class Real, bool kBack, Form kForm>
FFTUNE_ANYWHERE void order_row(const Walls& given, const Real* from, Real* to, int64_t item, uint32_t mz,
                               uint32_t my, uint32_t first) {
  constexpr uint32_t kSteps = kStepsPerThread<Real>;
  const Walls walls = given.known<kForm>();
  const WallAxis &z = walls.z, &y = walls.y, &x = walls.x;
  const auto offset = [&](bool of_signal, uint32_t a, uint32_t b, uint32_t c) {
    return of_signal ? item * walls.point_stride + z.point(a) * z.point_stride + y.point(b) * y.point_stride +
                           x.point(c) * x.point_stride
                     : walls.row(item, z.place(a), y.place(b)) * x.length + x.place(c);
  };
  const auto weight = [&](uint32_t m, int mirrors) {
    return z.weight<Real>(mz, mirrors & 4, kBack) * y.weight<Real>(my, mirrors & 2, kBack) *
           x.weight<Real>(m, mirrors & 1, kBack);
  };
  const uint32_t apart = threads_in_row<Real>(walls);
  Real values[kSteps]{};

  if constexpr (kForm != Form::any) {
    // Its steps have one parity, so they share a sign and lie evenly in the sequence too.
    const int32_t in_signal = apart, in_sequence = x.place(first + apart) - x.place(first);
    const Real* source = from + offset(!kBack, mz, my, first);
    Real* sink = to + offset(kBack, mz, my, first);
    FFTUNE_UNROLL
    for (uint32_t e = 0; e < kSteps; ++e, source += kBack ? in_sequence : in_signal) {
      if (first + e * apart < x.length) values[e] = *source;
    }
    const Real sign = weight(first, 0);
    FFTUNE_UNROLL
    for (uint32_t e = 0; e < kSteps; ++e, sink += kBack ? in_signal : in_sequence) {
      if (first + e * apart < x.length) *sink = sign * values[e];
    }
  } else {
    const auto stored = [&](uint32_t a, uint32_t b, uint32_t c) {
      return z.point(a) < z.points && y.point(b) < y.points && x.point(c) < x.points;
    };
    const int mixed = (z.type == 3 ? 4 : 0) + (y.type == 3 ? 2 : 0) + (x.type == 3 ? 1 : 0);
    for (int mirrors = mixed;; mirrors = (mirrors - 1) & mixed) {
      const uint32_t a = mirrors & 4 ? z.mirror(mz) : mz, b = mirrors & 2 ? y.mirror(my) : my;
      Real terms[kSteps];
      FFTUNE_UNROLL
      for (uint32_t e = 0; e < kSteps; ++e) {
        const uint32_t m = first + e * apart, c = mirrors & 1 ? x.mirror(m) : m;
        terms[e] =
            m < x.length && (kBack ? stored(mz, my, m) : stored(a, b, c)) ? from[offset(!kBack, a, b, c)] : 0;
      }
      FFTUNE_UNROLL
      for (uint32_t e = 0; e < kSteps; ++e) {
        const uint32_t m = first + e * apart;
        values[e] += terms[e] * weight(m < x.length ? m : 0, mirrors);
      }
      if (mirrors == 0) break;
    }
    FFTUNE_UNROLL
    for (uint32_t e = 0; e < kSteps; ++e) {
      const uint32_t m = first + e * apart;
      if (m < x.length && (!kBack || stored(mz, my, m))) to[offset(kBack, mz, my, m)] = values[e];
    }
  }
}

// The orbits of z and y in one column of the half spectrum. Value s is member s / kY of z, and s % kY of y.
template <class Real, Form kForm, int kRank>
class OrbitTurn {
 public:
  FFTUNE_ANYWHERE OrbitTurn(const Walls& walls, int64_t item, uint32_t jz, uint32_t jy, uint32_t jx)
      : walls_(walls.known<kForm, kRank>()),
        item_(item),
        z_(walls_.z.orbit<Real>(kZ == 1 ? 0 : jz, kForm != Form::any)),
        y_(walls_.y.orbit<Real>(kY == 1 ? 0 : jy, kForm != Form::any)),
        x_(walls_.x.orbit<Real>(jx, kForm != Form::any)) {}

  FFTUNE_ANYWHERE void run(Phasor<Real>* spectrum, Real* stored, Real scale) const {
    Value modes[2][kValues]{}, values[kValues];
    if (!walls_.synthesises) {
      each_stored(stored, [&](int r, int s, const Real* /*at*/) { modes[r][s].re = scale; });
    } else {
      each_stored(stored, [&](int r, int s, const Real* at) {
        modes[r][s].re = at[0];
        if (walls_.complex_modes) modes[r][s].im = at[1];
      });
    }
    if (walls_.analyses) {
      FFTUNE_UNROLL
      for (int s = 0; s < kValues; ++s) values[s] = spectrum[place(s)];
      analyse(values, modes);
    }
    if (!walls_.synthesises) {
      each_stored(stored, [&](int r, int s, Real* at) {
        at[0] = modes[r][s].re;
        if (walls_.complex_modes) at[1] = modes[r][s].im;
      });
      return;
    }
    synthesise(modes, values, scale);
    FFTUNE_UNROLL
    for (int s = 0; s < kValues; ++s) {
      if ((s / kY == 0 || z_.paired()) && (s % kY == 0 || y_.paired())) spectrum[place(s)] = values[s];
    }
  }

 private:
  using Value = Phasor<Real>;
  static constexpr int kZ = kRank > 2 ? 2 : 1, kY = kRank > 1 ? 2 : 1, kValues = kZ * kY;
  using Values = Value[kValues];

  FFTUNE_ANYWHERE int64_t place(int s) const {
    return walls_.row(item_, z_.at[s / kY], y_.at[s % kY]) * (walls_.x.length / 2 + 1) + x_.at[0];
  }
  FFTUNE_ANYWHERE bool is_stored(int r, int s) const {
    return z_.stored[s / kY] && y_.stored[s % kY] && x_.stored[r];
  }

  template <class Visitor>
  FFTUNE_ANYWHERE void each_stored(Real* stored, const Visitor& visit) const {
    FFTUNE_UNROLL
    for (int i = 0; i < 2 * kValues; ++i) {
      const int r = i % 2, s = i / 2;
      const int64_t at = item_ * walls_.mode_stride + z_.slot[s / kY] * walls_.z.mode_stride +
                         y_.slot[s % kY] * walls_.y.mode_stride + x_.slot[r] * walls_.x.mode_stride;
      if (is_stored(r, s)) visit(r, s, stored + at);
    }
  }

  // Calls visit(value at j, value at -j, orbit) along z and y, where they have walls.
  template <class Visitor>
  FFTUNE_ANYWHERE void each_pair(Values& v, const Visitor& visit) const {
    FFTUNE_UNROLL
    for (int s = 0; s < kY; ++s) {
      if (walls_.z.type != 0) visit(v[s], v[s + (kZ - 1) * kY], z_);
    }
    FFTUNE_UNROLL
    for (int s = 0; s < kValues; s += kY) {
      if (walls_.y.type != 0) visit(v[s], v[s + kY - 1], y_);
    }
  }

  // The column at -kx holds the conjugate of this value, which is at -k along the periodic axes.
  FFTUNE_ANYWHERE Value opposite(const Values& v, int s) const {
    const int other_z = s ^ ((kZ - 1) * kY);
    const bool flips_z = walls_.z.type == 0 && z_.paired(), flips_y = walls_.y.type == 0 && y_.paired();
    const Value same_y = pick(flips_z, v[other_z], v[s]);
    return pick(flips_y, pick(flips_z, v[other_z ^ (kY - 1)], v[s ^ (kY - 1)]), same_y);
  }
  // By value, which keeps the arrays in registers.
  FFTUNE_ANYWHERE static Value pick(bool first, Value a, Value b) {
    return {first ? a.re : b.re, first ? a.im : b.im};
  }

  // Multiplies `modes` by those of the values.
  FFTUNE_ANYWHERE void analyse(Values& v, Values (&modes)[2]) const {
    each_pair(v, [](Value& plus, Value& minus, const Orbit<Real>& o) {
      const Value sum = plus + minus, turned{minus.im - plus.im, plus.re - minus.re};
      minus = sum * o.a[1].re + turned * o.a[1].im;
      plus = sum * o.a[0].re + turned * o.a[0].im;
    });
    FFTUNE_UNROLL
    for (int i = 0; i < 2 * kValues; ++i) {
      const int r = i % 2, s = i / 2;
      if (kForm == Form::box) {
        modes[r][s].re *= (x_.a[r] * 2 * v[s]).re;
      } else if (walls_.x.type != 0) {
        modes[r][s] = modes[r][s] * (x_.a[r] * v[s] + (x_.a[r] * opposite(v, s)).conj());
      } else if (r == 0) {
        modes[r][s] = modes[r][s] * v[s];
      }
    }
  }

  // The result is the Hermitian part, in which modes with an image on the halved axis count twice.
  FFTUNE_ANYWHERE void synthesise(const Values (&modes)[2], Values& v, Real scale) const {
    if (kForm == Form::box) {
      const Value a = x_.back().conj() * scale, b = x_.a[1].conj() * scale;
      FFTUNE_UNROLL
      for (int s = 0; s < kValues; ++s) v[s] = a * modes[0][s].re + b * modes[1][s].re;
    } else if (walls_.x.halved && x_.paired()) {
      FFTUNE_UNROLL
      for (int s = 0; s < kValues; ++s) v[s] = modes[0][s] * scale;
    } else {
      Values minus_x;
      FFTUNE_UNROLL
      for (int s = 0; s < kValues; ++s) {
        v[s] = minus_x[s] = modes[0][s];
        if (walls_.x.type != 0) spread(v[s], minus_x[s] = modes[1][s], x_);
      }
      const bool twice = (walls_.z.halved && z_.paired()) || (walls_.y.halved && y_.paired());
      FFTUNE_UNROLL
      for (int s = 0; s < kValues; ++s)
        v[s] = (v[s] + opposite(minus_x, s).conj()) * (twice ? scale : scale / 2);
    }
    each_pair(v, [](Value& plus, Value& minus, const Orbit<Real>& o) { spread(plus, minus, o); });
  }

  // From an orbit's two modes to its two values.
  FFTUNE_ANYWHERE static void spread(Value& plus, Value& minus, const Orbit<Real>& o) {
    const Value second = pick(o.paired(), minus, {});
    const Value a = o.back();
    const Value even = plus * a.re + second * o.a[1].re, odd = plus * a.im + second * o.a[1].im;
    minus = {even.re - odd.im, even.im + odd.re};
    plus = {even.re + odd.im, even.im - odd.re};
  }

  Walls walls_;
  int64_t item_;
  Orbit<Real> z_, y_, x_;
};

// Between the half spectrum of the sequence and the stored modes.
template <class Real, Form kForm, int kRank>
FFTUNE_ANYWHERE void turn_orbit(const Walls& walls, Phasor<Real>* spectrum, Real* stored, Real scale,
                                int64_t item, uint32_t jz, uint32_t jy, uint32_t jx) {
  OrbitTurn<Real, kForm, kRank>(walls, item, jz, jy, jx).run(spectrum, stored, scale);
}

template <auto kValue>
constexpr std::integral_constant<decltype(kValue), kValue> kConstant;

// These call `choose` with the template arguments, after Real, of the step that serves.
template <class Choose>
auto for_order(Form form, bool back, const Choose& choose) {
  const auto of_form = [&](auto known) {
    return back ? choose(kConstant<true>, known) : choose(kConstant<false>, known);
  };
  return form == Form::any ? of_form(kConstant<Form::any>) : of_form(kConstant<Form::usual>);
}

template <class Choose>
auto for_turn(Form form, int rank, const Choose& choose) {
  const auto of_rank = [&](auto known) {
    if (form == Form::any) return choose(kConstant<Form::any>, known);
    return form == Form::box ? choose(kConstant<Form::box>, known) : choose(kConstant<Form::usual>, known);
  };
  return rank == 1 ? of_rank(kConstant<1>) : rank == 2 ? of_rank(kConstant<2>) : of_rank(kConstant<3>);
}

}  // namespace fftune
