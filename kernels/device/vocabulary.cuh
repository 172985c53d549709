// What the user's code may say. A number of any type mixes with any other, and an integer counts as Real.
#pragma once

#ifdef __CUDACC_RTC__
#define FFTUNE_HOOK __device__ __forceinline__
#else
#include <math.h>
#define FFTUNE_HOOK inline
#endif

namespace hook {

#if FFTUNE_F64
using Real = double;
#else
using Real = float;
#endif

template <class T>
struct Traits {};  // of what is no real number, so that the templates below pass it by

#define FFTUNE_NUMBER(Type, As) \
  template <>                   \
  struct Traits<Type> {         \
    using Floating = As;        \
  };
FFTUNE_NUMBER(float, float)
FFTUNE_NUMBER(double, double)
FFTUNE_NUMBER(bool, Real)
FFTUNE_NUMBER(int, Real)
FFTUNE_NUMBER(unsigned, Real)
FFTUNE_NUMBER(long, Real)
FFTUNE_NUMBER(long long, Real)
#undef FFTUNE_NUMBER

template <class A, class B = A>
using Floating = decltype(typename Traits<A>::Floating{} + typename Traits<B>::Floating{});

template <class T>
struct ComplexOf {
  T x, y;

  FFTUNE_HOOK constexpr ComplexOf() : x(0), y(0) {}
  template <class A, class B = T, class = Floating<A, B>>
  FFTUNE_HOOK constexpr ComplexOf(A re, B im = 0) : x(re), y(im) {}
  template <class Other>
  FFTUNE_HOOK constexpr ComplexOf(ComplexOf<Other> z) : x(z.x), y(z.y) {}
};

using Complex = ComplexOf<Real>;

#ifdef __CUDACC_RTC__
__device__ constexpr Complex I{0, 1};
#else
constexpr Complex I{0, 1};
#endif
constexpr Real pi = 3.14159265358979323846;

// Real functions.

#define FFTUNE_UNARY(name)            \
  template <class A>                  \
  FFTUNE_HOOK Floating<A> name(A a) { \
    return ::name(Floating<A>(a));    \
  }
#define FFTUNE_BINARY(name)                              \
  template <class A, class B>                            \
  FFTUNE_HOOK Floating<A, B> name(A a, B b) {            \
    return ::name(Floating<A, B>(a), Floating<A, B>(b)); \
  }
// clang-format off
FFTUNE_UNARY(sin) FFTUNE_UNARY(cos) FFTUNE_UNARY(tan) FFTUNE_UNARY(asin) FFTUNE_UNARY(acos) FFTUNE_UNARY(atan)
FFTUNE_UNARY(sinh) FFTUNE_UNARY(cosh) FFTUNE_UNARY(tanh) FFTUNE_UNARY(exp) FFTUNE_UNARY(exp2) FFTUNE_UNARY(expm1)
FFTUNE_UNARY(log) FFTUNE_UNARY(log2) FFTUNE_UNARY(log10) FFTUNE_UNARY(log1p) FFTUNE_UNARY(sqrt) FFTUNE_UNARY(cbrt)
FFTUNE_UNARY(erf) FFTUNE_UNARY(erfc) FFTUNE_UNARY(fabs) FFTUNE_UNARY(floor) FFTUNE_UNARY(ceil) FFTUNE_UNARY(rint)
FFTUNE_BINARY(atan2) FFTUNE_BINARY(hypot) FFTUNE_BINARY(fmod) FFTUNE_BINARY(copysign) FFTUNE_BINARY(fmin)
FFTUNE_BINARY(fmax) FFTUNE_BINARY(pow)
#undef FFTUNE_UNARY
#undef FFTUNE_BINARY

// One line each reads as the table that this is.
template <class A, class = Floating<A>> FFTUNE_HOOK A abs(A a) { return a < 0 ? -a : a; }
template <class A, class = Floating<A>> FFTUNE_HOOK A real(A a) { return a; }
template <class A, class = Floating<A>> FFTUNE_HOOK A imag(A /*a*/) { return 0; }
template <class A, class = Floating<A>> FFTUNE_HOOK A conj(A a) { return a; }
template <class A, class = Floating<A>> FFTUNE_HOOK A norm(A a) { return a * a; }
template <class A> FFTUNE_HOOK Floating<A> rsqrt(A a) { return 1 / sqrt(a); }
// A NaN in the first argument stays.
template <class A, class B> FFTUNE_HOOK auto min(A a, B b) -> decltype(a + b) { return b < a ? b : a; }
template <class A, class B> FFTUNE_HOOK auto max(A a, B b) -> decltype(a + b) { return b > a ? b : a; }
template <class A, class B, class C> FFTUNE_HOOK auto clamp(A a, B low, C high) { return min(max(a, low), high); }

// Complex arithmetic. Beside a complex number, a real one takes its precision.

#define FFTUNE_OF_TWO template <class A, class B> FFTUNE_HOOK
#define FFTUNE_WITH_REAL template <class T, class A, class = Floating<A>> FFTUNE_HOOK
#define FFTUNE_OF_ONE template <class T> FFTUNE_HOOK

FFTUNE_OF_ONE T real(ComplexOf<T> z) { return z.x; }
FFTUNE_OF_ONE T imag(ComplexOf<T> z) { return z.y; }
FFTUNE_OF_ONE T norm(ComplexOf<T> z) { return z.x * z.x + z.y * z.y; }
FFTUNE_OF_ONE T abs(ComplexOf<T> z) { return hypot(z.x, z.y); }
FFTUNE_OF_ONE T arg(ComplexOf<T> z) { return atan2(z.y, z.x); }
FFTUNE_OF_ONE ComplexOf<T> conj(ComplexOf<T> z) { return {z.x, -z.y}; }
FFTUNE_OF_ONE ComplexOf<T> operator+(ComplexOf<T> z) { return z; }
FFTUNE_OF_ONE ComplexOf<T> operator-(ComplexOf<T> z) { return {-z.x, -z.y}; }

FFTUNE_WITH_REAL ComplexOf<T> operator+(ComplexOf<T> z, A a) { return {z.x + T(a), z.y}; }
FFTUNE_WITH_REAL ComplexOf<T> operator+(A a, ComplexOf<T> z) { return z + a; }
FFTUNE_WITH_REAL ComplexOf<T> operator-(ComplexOf<T> z, A a) { return {z.x - T(a), z.y}; }
FFTUNE_WITH_REAL ComplexOf<T> operator-(A a, ComplexOf<T> z) { return {T(a) - z.x, -z.y}; }
FFTUNE_WITH_REAL ComplexOf<T> operator*(ComplexOf<T> z, A a) { return {z.x * T(a), z.y * T(a)}; }
FFTUNE_WITH_REAL ComplexOf<T> operator*(A a, ComplexOf<T> z) { return z * a; }
FFTUNE_WITH_REAL ComplexOf<T> operator/(ComplexOf<T> z, A a) { return {z.x / T(a), z.y / T(a)}; }
FFTUNE_WITH_REAL bool operator==(ComplexOf<T> z, A a) { return z.x == a && z.y == 0; }
FFTUNE_WITH_REAL bool operator!=(ComplexOf<T> z, A a) { return !(z == a); }

FFTUNE_OF_TWO ComplexOf<Floating<A, B>> operator+(ComplexOf<A> a, ComplexOf<B> b) { return {a.x + b.x, a.y + b.y}; }
FFTUNE_OF_TWO ComplexOf<Floating<A, B>> operator-(ComplexOf<A> a, ComplexOf<B> b) { return {a.x - b.x, a.y - b.y}; }
FFTUNE_OF_TWO bool operator==(ComplexOf<A> a, ComplexOf<B> b) { return a.x == b.x && a.y == b.y; }
FFTUNE_OF_TWO bool operator!=(ComplexOf<A> a, ComplexOf<B> b) { return !(a == b); }
FFTUNE_OF_TWO ComplexOf<Floating<A, B>> operator*(ComplexOf<A> a, ComplexOf<B> b) {
  return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}
// The divisor is scaled first, or its square could overflow.
FFTUNE_OF_TWO ComplexOf<Floating<A, B>> operator/(ComplexOf<A> a, ComplexOf<B> b) {
  const B shrink = 1 / fmax(fabs(b.x), fabs(b.y));
  return a * conj(b * shrink) * (shrink / norm(b * shrink));
}
FFTUNE_WITH_REAL ComplexOf<T> operator/(A a, ComplexOf<T> z) { return ComplexOf<T>(a) / z; }

FFTUNE_OF_TWO ComplexOf<A>& operator+=(ComplexOf<A>& z, B b) { return z = z + b; }
FFTUNE_OF_TWO ComplexOf<A>& operator-=(ComplexOf<A>& z, B b) { return z = z - b; }
FFTUNE_OF_TWO ComplexOf<A>& operator*=(ComplexOf<A>& z, B b) { return z = z * b; }
FFTUNE_OF_TWO ComplexOf<A>& operator/=(ComplexOf<A>& z, B b) { return z = z / b; }
// clang-format on

// exp(i * angle). Whole turns are taken off in twice the precision, so it needs no branch for large angles.
template <class A, class T = Floating<A>>
FFTUNE_HOOK ComplexOf<T> expi(A angle) {
  constexpr double kInversePi = 0.318309886183790671538;
  constexpr T kHigh = kInversePi;
  constexpr T kLow = kInversePi - kHigh - 1.96786766751824867e-17;
  const T whole = 2 * rint(T(angle) * (kHigh / 2));
  const T halves = ::fma(T(angle), kLow, ::fma(T(angle), kHigh, -whole));
  ComplexOf<T> turned;
#ifdef __CUDACC_RTC__
  ::sincospi(halves, &turned.y, &turned.x);
#else
  turned = {cos(halves / kInversePi), sin(halves / kInversePi)};
#endif
  return turned;
}

// clang-format off
FFTUNE_OF_TWO ComplexOf<Floating<A, B>> polar(A size, B angle) { return size * expi(Floating<A, B>(angle)); }
FFTUNE_OF_ONE ComplexOf<T> exp(ComplexOf<T> z) { return exp(z.x) * expi(z.y); }
FFTUNE_OF_ONE ComplexOf<T> log(ComplexOf<T> z) { return {log(abs(z)), arg(z)}; }
FFTUNE_OF_ONE ComplexOf<T> sqrt(ComplexOf<T> z) { return polar(sqrt(abs(z)), arg(z) / 2); }
FFTUNE_OF_ONE ComplexOf<T> sin(ComplexOf<T> z) { return {sin(z.x) * cosh(z.y), cos(z.x) * sinh(z.y)}; }
FFTUNE_OF_ONE ComplexOf<T> cos(ComplexOf<T> z) { return {cos(z.x) * cosh(z.y), -sin(z.x) * sinh(z.y)}; }
FFTUNE_OF_ONE ComplexOf<T> tanh(ComplexOf<T> z) {
  return ComplexOf<T>(tanh(z.x), tan(z.y)) / ComplexOf<T>(1, tanh(z.x) * tan(z.y));
}
FFTUNE_OF_TWO ComplexOf<A> pow(ComplexOf<A> z, B b) { return z == 0 ? ComplexOf<A>(b == 0) : ComplexOf<A>(exp(log(z) * b)); }
// clang-format on

#undef FFTUNE_OF_TWO
#undef FFTUNE_WITH_REAL
#undef FFTUNE_OF_ONE

}  // namespace hook
