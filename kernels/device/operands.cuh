// Loads and stores of the arrays that hooks name. Only an array that is read once follows the cache hints.
#pragma once

#include "primitives.cuh"
#include "vocabulary.cuh"

// As they are stored.
enum class Half : unsigned short {};
enum class BrainHalf : unsigned short {};
enum class Flag : unsigned char {};

#ifdef FFTUNE_WHEN  // which the host lacks
// clang-format off
#define FFTUNE_ACCESS(Type, Held, ptx, kind)                                                                  \
  FFTUNE_DEVICE Type load_stored(int wanted, const Type* at, bool once) {                                     \
    Held v = 0;                                                                                               \
    if (once) asm volatile(FFTUNE_WHEN("%2", FFTUNE_LOAD ptx " %0, [%1];") : "+" kind(v) : "l"(at), "r"(wanted)); \
    else asm volatile(FFTUNE_WHEN("%2", "ld.global" ptx " %0, [%1];") : "+" kind(v) : "l"(at), "r"(wanted));  \
    return static_cast<Type>(v);                                                                              \
  }                                                                                                           \
  FFTUNE_DEVICE void store_stored(Type* at, Type v) {                                                         \
    asm volatile(FFTUNE_STORE ptx " [%0], %1;" ::"l"(at), kind(static_cast<Held>(v)));                        \
  }
#define FFTUNE_ACCESS_PAIRS(Type, ptx, kind)                                                                  \
  FFTUNE_DEVICE hook::ComplexOf<Type> load_stored(int wanted, const hook::ComplexOf<Type>* at, bool once) {   \
    hook::ComplexOf<Type> v;                                                                                  \
    if (once) asm volatile(FFTUNE_WHEN("%3", FFTUNE_LOAD ptx " {%0, %1}, [%2];") : "+" kind(v.x), "+" kind(v.y) : "l"(at), "r"(wanted)); \
    else asm volatile(FFTUNE_WHEN("%3", "ld.global" ptx " {%0, %1}, [%2];") : "+" kind(v.x), "+" kind(v.y) : "l"(at), "r"(wanted)); \
    return v;                                                                                                 \
  }                                                                                                           \
  FFTUNE_DEVICE void store_stored(hook::ComplexOf<Type>* at, hook::ComplexOf<Type> v) {                       \
    asm volatile(FFTUNE_STORE ptx " [%0], {%1, %2};" ::"l"(at), kind(v.x), kind(v.y));                        \
  }
// clang-format on
// NOLINTBEGIN(bugprone-branch-clone): the instructions differ, which it does not see
FFTUNE_ACCESS(float, float, ".f32", "f")
FFTUNE_ACCESS(double, double, ".f64", "d")
FFTUNE_ACCESS(Half, unsigned short, ".u16", "h")
FFTUNE_ACCESS(BrainHalf, unsigned short, ".u16", "h")
FFTUNE_ACCESS(Flag, unsigned short, ".u8", "h")
FFTUNE_ACCESS_PAIRS(float, ".v2.f32", "f")
FFTUNE_ACCESS_PAIRS(double, ".v2.f64", "d")
// NOLINTEND(bugprone-branch-clone)
#undef FFTUNE_ACCESS
#undef FFTUNE_ACCESS_PAIRS

FFTUNE_DEVICE float seen(Half stored) {
  float v;
  asm("cvt.f32.f16 %0, %1;" : "=f"(v) : "h"(static_cast<unsigned short>(stored)));
  return v;
}

FFTUNE_DEVICE Half as_half(float v) {
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(v));
  return Half{bits};
}
#else
template <class T>
FFTUNE_DEVICE T load_stored(int wanted, const T* at, bool /*once*/) {
  if (wanted && reinterpret_cast<unsigned long>(at) % sizeof(T) != 0) trap();
  return wanted ? *at : T{};
}

template <class T>
FFTUNE_DEVICE void store_stored(T* at, T v) {
  if (reinterpret_cast<unsigned long>(at) % sizeof(T) != 0) trap();
  *at = v;
}

FFTUNE_DEVICE float seen(Half stored) {
  const auto bits = static_cast<unsigned short>(stored);
  if ((bits & 0x7c00) != 0x7c00) return from_half(bits);
  return (bits & 0x3ff) != 0 ? NAN : (bits & 0x8000) != 0 ? -INFINITY : INFINITY;
}

FFTUNE_DEVICE Half as_half(float v) {
  return static_cast<Half>(hook::abs(v) < 65520 ? to_half(v) : v != v ? 0x7e00 : v < 0 ? 0xfc00 : 0x7c00);
}
#endif

union FloatBits {
  unsigned bits;
  float value;
};

// What the code sees of a stored value.
template <class T>
FFTUNE_DEVICE T seen(T stored) {
  return stored;
}
FFTUNE_DEVICE bool seen(Flag stored) { return stored != Flag{}; }
FFTUNE_DEVICE float seen(BrainHalf stored) { return FloatBits{static_cast<unsigned>(stored) << 16}.value; }

// A load that is not wanted gives zero.
template <class T>
FFTUNE_DEVICE auto fetch(int wanted, const T* at, bool once) {
  return seen(load_stored(wanted, at, once));
}

template <class T>
FFTUNE_DEVICE hook::ComplexOf<T> fetch(int wanted, const hook::ComplexOf<T>* at, bool once) {
  if (FFTUNE_ALIGNED) return load_stored(wanted, at, once);
  return {load_stored(wanted, &at->x, once), load_stored(wanted, &at->y, once)};
}

// The old value of an array that is written. The compiler drops this load where the code does not need it.
template <class T>
FFTUNE_DEVICE auto peek(bool wanted, const T* at) {
  return seen(wanted ? *at : T{});
}

template <class T>
FFTUNE_DEVICE hook::ComplexOf<T> peek(bool wanted, const hook::ComplexOf<T>* at) {
  struct alignas(FFTUNE_ALIGNED ? 2 * sizeof(T) : sizeof(T)) Parts {
    T x, y;
  };
  const Parts parts = wanted ? *reinterpret_cast<const Parts*>(at) : Parts{};
  return {parts.x, parts.y};
}

FFTUNE_DEVICE void put(float* at, float v) { store_stored(at, v); }
FFTUNE_DEVICE void put(double* at, double v) { store_stored(at, v); }
FFTUNE_DEVICE void put(Flag* at, bool v) { store_stored(at, static_cast<Flag>(v)); }
FFTUNE_DEVICE void put(Half* at, float v) { store_stored(at, as_half(v)); }

// Rounds to the nearest, and a tie to the even.
FFTUNE_DEVICE void put(BrainHalf* at, float v) {
  FloatBits exact{};
  exact.value = v;
  const unsigned bits = v != v ? 0x7fc0 : (exact.bits + 0x7fff + (exact.bits >> 16 & 1)) >> 16;
  store_stored(at, static_cast<BrainHalf>(bits));
}

template <class T, class Seen>
FFTUNE_DEVICE void put(hook::ComplexOf<T>* at, Seen v) {
  if (FFTUNE_ALIGNED) return store_stored(at, hook::ComplexOf<T>(v));
  store_stored(&at->x, static_cast<T>(v.x));
  store_stored(&at->y, static_cast<T>(v.y));
}
