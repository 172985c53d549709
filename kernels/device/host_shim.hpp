// primitives.cuh, bulk.cuh and warp.cuh for the host, where threads are fibers. It includes no library, so
// that kernels compile quickly.
#pragma once

#include "host_thread.hpp"
#include "types.cuh"

#define FFTUNE_DEVICE static inline __attribute__((always_inline))
#define FFTUNE_KERNEL(threads, blocks) static void

FFTUNE_DEVICE unsigned thread_index() { return running->thread; }
FFTUNE_DEVICE unsigned block_index() { return running->block; }
FFTUNE_DEVICE void sync_block() { running->yield(running, HostStop::block_barrier); }
FFTUNE_DEVICE void sync_warp() { running->yield(running, HostStop::warp_barrier); }
FFTUNE_DEVICE void sync_cluster() { running->yield(running, HostStop::cluster_barrier); }
FFTUNE_DEVICE void meet_cluster() { sync_cluster(); }
FFTUNE_DEVICE void publish_to_cluster() { sync_cluster(); }
FFTUNE_DEVICE void trap() { __builtin_trap(); }
FFTUNE_DEVICE char* shared_memory() { return running->shared; }
FFTUNE_DEVICE void await_predecessor() {}
FFTUNE_DEVICE void admit_successor() {}

FFTUNE_DEVICE Complex* in_block(int rank, Complex* at) {
  return reinterpret_cast<Complex*>(running->shared_by_rank[rank] +
                                    (reinterpret_cast<char*>(at) - running->shared));
}

// A misaligned access faults, as it does on the GPU.
template <unsigned kBytes, class T>
FFTUNE_DEVICE T* aligned(T* at) {
  if (reinterpret_cast<unsigned long>(at) % kBytes != 0) __builtin_trap();
  return at;
}

FFTUNE_DEVICE Complex load_constant(const Complex* at) { return *at; }
FFTUNE_DEVICE Real load(const Real* at) { return *at; }
FFTUNE_DEVICE Complex load_pair(const Complex* at) { return *aligned<sizeof(Complex)>(at); }
FFTUNE_DEVICE void store(Real* at, Real v) { *at = v; }
FFTUNE_DEVICE void store_pair(Complex* at, Complex v) { *aligned<sizeof(Complex)>(at) = v; }
FFTUNE_DEVICE Real load_if(int wanted, const Real* at) { return wanted ? *at : 0; }
FFTUNE_DEVICE Complex load_pair_if(int wanted, const Complex* at) {
  return wanted ? load_pair(at) : Complex{};
}

FFTUNE_DEVICE void store_if(int wanted, Real* at, Real v) {
  if (wanted) *at = v;
}

FFTUNE_DEVICE void store_pair_if(int wanted, Complex* at, Complex v) {
  if (wanted) store_pair(at, v);
}

FFTUNE_DEVICE Complex packed_sum(Complex a, Complex ratio, Complex b) {
  return {a.x + ratio.x * b.x, a.y + ratio.y * b.y};
}

FFTUNE_DEVICE void bulk_copy(Complex* to, const Complex* from, int bytes) {
  if (bytes % 16 != 0) __builtin_trap();
  __builtin_memcpy(aligned<16>(to), aligned<16>(from), bytes);
}

FFTUNE_DEVICE void expect_bulk(Barrier* barrier, int bytes) { *barrier = bytes; }

FFTUNE_DEVICE void bulk_load_if(int wanted, Complex* to, const Complex* from, int bytes, Barrier* barrier) {
  if (!wanted) return;
  bulk_copy(to, from, bytes);
  *barrier -= bytes;
}

FFTUNE_DEVICE void bulk_prefetch_if(int wanted, const void* from, int bytes, bool /*streaming*/) {
  if (wanted && (bytes <= 0 || bytes % 16 != 0 || !aligned<16>(from))) __builtin_trap();
}

FFTUNE_DEVICE void await_bulk(const Barrier* barrier) {
  sync_block();
  if (*barrier != 0) __builtin_trap();  // the GPU would wait for ever
}

FFTUNE_DEVICE void bulk_store(Complex* to, const Complex* from, int bytes) {
  sync_block();
  if (thread_index() == 0) bulk_copy(to, from, bytes);
}

// Every lane's value. The runner takes one warp at a time between block barriers, so one array serves all.
template <class T>
static const T* gather(T mine) {
  static T lanes[32];
  sync_warp();
  lanes[thread_index() % 32] = mine;
  sync_warp();
  return lanes;
}

FFTUNE_DEVICE unsigned shuffle_xor(unsigned v, int mask) { return gather(v)[thread_index() % 32 ^ mask]; }

// For finite values within the range of a half.
static inline unsigned to_half(float v) {
  const unsigned sign = v < 0 ? 0x8000 : 0;
  int exponent = 0;
  __builtin_frexpf(v, &exponent);
  if (exponent < -13 || v == 0) exponent = -13;
  const float units = __builtin_rintf(__builtin_ldexpf(__builtin_fabsf(v), 11 - exponent));
  return sign | (((exponent + 13) << 10) + static_cast<unsigned>(units));
}

FFTUNE_DEVICE unsigned to_halves(float low, float high) { return to_half(low) | to_half(high) << 16; }

static inline float from_half(unsigned short half) {
  const int exponent = half >> 10 & 31;
  const auto units = static_cast<float>((half & 1023) + (exponent > 0 ? 1024 : 0));
  return (half & 0x8000 ? -units : units) * static_cast<float>(1U << (exponent > 0 ? exponent : 1)) /
         (1 << 25);
}

static inline void multiply_add(float (&sum)[4], unsigned upper, unsigned lower, unsigned b) {
  struct Operands {
    double a[2][2], b[2];
  };
  const Operands* lanes = gather(
      Operands{{{from_half(upper), from_half(upper >> 16)}, {from_half(lower), from_half(lower >> 16)}},
               {from_half(b), from_half(b >> 16)}});
  const unsigned lane = thread_index() % 32;
  for (unsigned n = 0; n < 4; ++n) {
    double total = sum[n];
    for (unsigned k = 0; k < 8; ++k) {
      total +=
          lanes[lane / 4 * 4 + k / 2].a[n / 2][k % 2] * lanes[(lane % 4 * 2 + n % 2) * 4 + k / 2].b[k % 2];
    }
    sum[n] = static_cast<float>(total);
  }
}

static inline void multiply_add(double (&sum)[2], double a, double b) {
  struct Operands {
    double a, b;
  };
  const Operands* lanes = gather(Operands{a, b});
  const unsigned lane = thread_index() % 32;
  for (unsigned n = 0; n < 2; ++n) {
    for (unsigned k = 0; k < 4; ++k)
      sum[n] += lanes[lane / 4 * 4 + k].a * lanes[(lane % 4 * 2 + n) * 4 + k].b;
  }
}

// Calls a kernel with one 64-bit word for each of its parameters.
template <class... Parameters>
static void call_kernel(void (*kernel)(Parameters...), HostThread* thread, const void* argument_words) {
  struct Call {
    Call(void (*function)(Parameters...), Parameters... values) { function(values...); }
  };
  const auto* word = static_cast<const long long*>(argument_words);
  running = thread;
  Call{kernel, *reinterpret_cast<const Parameters*>(word++)...};  // braces evaluate from left to right
}
