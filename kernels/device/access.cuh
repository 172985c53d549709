// Loads and stores of complex values, built on the primitives of either the GPU or the host.
#pragma once

#include "primitives.cuh"

FFTUNE_DEVICE Complex load(const Complex* at) {
  const auto* parts = reinterpret_cast<const Real*>(at);
  return FFTUNE_ALIGNED ? load_pair(at) : Complex{load(parts), load(parts + 1)};
}

FFTUNE_DEVICE Complex load_if(int wanted, const Complex* at) {
  const auto* parts = reinterpret_cast<const Real*>(at);
  return FFTUNE_ALIGNED ? load_pair_if(wanted, at)
                        : Complex{load_if(wanted, parts), load_if(wanted, parts + 1)};
}

FFTUNE_DEVICE void store(Complex* at, Complex v) {
#if FFTUNE_ALIGNED
  store_pair(at, v);
#else
  store(reinterpret_cast<Real*>(at), v.x);
  store(reinterpret_cast<Real*>(at) + 1, v.y);
#endif
}

FFTUNE_DEVICE void store_if(int wanted, Complex* at, Complex v) {
#if FFTUNE_ALIGNED
  store_pair_if(wanted, at, v);
#else
  store_if(wanted, reinterpret_cast<Real*>(at), v.x);
  store_if(wanted, reinterpret_cast<Real*>(at) + 1, v.y);
#endif
}

// X[k] of a half spectrum from itself, from X[-k], or from both; what was not loaded is zero. The mean of
// both is the Hermitian projection of the kx = 0 and Nyquist planes.
FFTUNE_DEVICE Complex hermitian_part(Complex direct, Complex mirror, bool both) {
  const Real weight = both ? 0.5 : 1;
  return {weight * direct.x + weight * mirror.x, weight * direct.y - weight * mirror.y};
}

// The same for real values.
FFTUNE_DEVICE Real even_part(Real direct, Real mirror, bool both) {
  return (both ? Real(0.5) : Real(1)) * (direct + mirror);
}

FFTUNE_DEVICE Complex conjugate(Complex v) { return {v.x, -v.y}; }

FFTUNE_DEVICE unsigned bits_of(const void* pointer) {
  const auto bits = reinterpret_cast<unsigned long long>(pointer);
  return bits ^ bits >> 32;
}

// Makes the code that follows wait for `bits`, by a branch that is never taken. The compiler must not be
// able to tell that `zero` is.
FFTUNE_DEVICE void compute_now(unsigned bits, int zero) {
  if ((bits & zero) != 0) trap();
}

FFTUNE_DEVICE int smaller(int a, int b) { return a < b ? a : b; }

// Brings into L2 the whole 16-byte units of a run.
FFTUNE_DEVICE void prefetch_if(bool wanted, const void* from, int bytes, bool streaming) {
  const int skipped = static_cast<int>(-reinterpret_cast<unsigned long long>(from) % 16);
  const int whole = (bytes - skipped) & -16;
  bulk_prefetch_if(wanted & (whole > 0), static_cast<const char*>(from) + skipped, whole, streaming);
}
