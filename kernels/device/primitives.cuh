// All that a generated kernel needs of the GPU. host_shim.hpp has the same functions for the host.
#pragma once

#include "types.cuh"

#define FFTUNE_DEVICE __device__ __forceinline__
#define FFTUNE_KERNEL(threads, blocks) extern "C" __global__ void __launch_bounds__(threads, blocks)
#if FFTUNE_F64
#define FFTUNE_TYPE ".f64"
#define FFTUNE_IN "d"
#define FFTUNE_OUT "=d"
#define FFTUNE_IN_OUT "+d"
#else
#define FFTUNE_TYPE ".f32"
#define FFTUNE_IN "f"
#define FFTUNE_OUT "=f"
#define FFTUNE_IN_OUT "+f"
#endif
#define FFTUNE_LOAD "ld.global" FFTUNE_LOAD_HINT
#define FFTUNE_STORE "st.global" FFTUNE_STORE_HINT
// Predicates, not branches: CUDA 12.8 to 13.2 can miscompile divergent branches nested two deep.
#define FFTUNE_WHEN(operand, instruction) "{.reg .pred p; setp.ne.b32 p, " operand ", 0; @p " instruction "}"

FFTUNE_DEVICE unsigned thread_index() { return threadIdx.x; }
FFTUNE_DEVICE unsigned block_index() { return blockIdx.x; }
FFTUNE_DEVICE void sync_block() { __syncthreads(); }
FFTUNE_DEVICE void sync_warp() { __syncwarp(); }
FFTUNE_DEVICE void trap() { __trap(); }

FFTUNE_DEVICE char* shared_memory() {
  extern __shared__ __attribute__((aligned(128))) char memory[];
  return memory;
}

// Must precede every load and store of data.
FFTUNE_DEVICE void await_predecessor() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

FFTUNE_DEVICE void admit_successor() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// For constant tables only: this path may read ahead of await_predecessor().
FFTUNE_DEVICE Complex load_constant(const Complex* at) {
  Complex v;
  asm volatile("ld.global.nc.v2" FFTUNE_TYPE " {%0, %1}, [%2];" : FFTUNE_OUT(v.x), FFTUNE_OUT(v.y) : "l"(at));
  return v;
}

FFTUNE_DEVICE Real load(const Real* at) {
  Real v;
  asm volatile(FFTUNE_LOAD FFTUNE_TYPE " %0, [%1];" : FFTUNE_OUT(v) : "l"(at));
  return v;
}

FFTUNE_DEVICE Complex load_pair(const Complex* at) {
  Complex v;
  asm volatile(FFTUNE_LOAD ".v2" FFTUNE_TYPE " {%0, %1}, [%2];" : FFTUNE_OUT(v.x), FFTUNE_OUT(v.y) : "l"(at));
  return v;
}

FFTUNE_DEVICE void store(Real* at, Real v) {
  asm volatile(FFTUNE_STORE FFTUNE_TYPE " [%0], %1;" ::"l"(at), FFTUNE_IN(v));
}

FFTUNE_DEVICE void store_pair(Complex* at, Complex v) {
  asm volatile(FFTUNE_STORE ".v2" FFTUNE_TYPE " [%0], {%1, %2};" ::"l"(at), FFTUNE_IN(v.x), FFTUNE_IN(v.y));
}

// A load that is not wanted gives zero.
FFTUNE_DEVICE Real load_if(int wanted, const Real* at) {
  Real v = 0;
  asm volatile(FFTUNE_WHEN("%2", FFTUNE_LOAD FFTUNE_TYPE " %0, [%1];")
               : FFTUNE_IN_OUT(v)
               : "l"(at), "r"(wanted));
  return v;
}

FFTUNE_DEVICE Complex load_pair_if(int wanted, const Complex* at) {
  Complex v{0, 0};
  asm volatile(FFTUNE_WHEN("%3", FFTUNE_LOAD ".v2" FFTUNE_TYPE " {%0, %1}, [%2];")
               : FFTUNE_IN_OUT(v.x), FFTUNE_IN_OUT(v.y)
               : "l"(at), "r"(wanted));
  return v;
}

FFTUNE_DEVICE void store_if(int wanted, Real* at, Real v) {
  asm volatile(FFTUNE_WHEN("%2", FFTUNE_STORE FFTUNE_TYPE " [%0], %1;")::"l"(at), FFTUNE_IN(v), "r"(wanted));
}

FFTUNE_DEVICE void store_pair_if(int wanted, Complex* at, Complex v) {
  asm volatile(FFTUNE_WHEN("%3", FFTUNE_STORE ".v2" FFTUNE_TYPE " [%0], {%1, %2};")::"l"(at), FFTUNE_IN(v.x),
               FFTUNE_IN(v.y), "r"(wanted));
}

#if !FFTUNE_F64
// a + ratio * b, part by part, in one instruction of sm_100.
FFTUNE_DEVICE Complex packed_sum(Complex a, Complex ratio, Complex b) {
  Complex v;
  asm("{.reg .b64 a, r, b; mov.b64 a, {%2, %3}; mov.b64 r, {%4, %5}; mov.b64 b, {%6, %7};"
      "fma.rn.f32x2 a, r, b, a; mov.b64 {%0, %1}, a;}"
      : "=f"(v.x), "=f"(v.y)
      : "f"(a.x), "f"(a.y), "f"(ratio.x), "f"(ratio.y), "f"(b.x), "f"(b.y));
  return v;
}
#endif

// Bulk copies, from sm_90 on. Addresses and sizes are multiples of 16 bytes.

FFTUNE_DEVICE unsigned shared_address(const void* at) { return __cvta_generic_to_shared(at); }

// One thread calls this, and a block barrier follows.
FFTUNE_DEVICE void expect_bulk(Barrier* barrier, int bytes) {
  asm volatile(
      "mbarrier.init.shared::cta.b64 [%0], 1;"
      "fence.proxy.async.shared::cta;"
      "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(barrier)),
      "r"(bytes)
      : "memory");
}

FFTUNE_DEVICE void bulk_load_if(int wanted, Complex* to, const Complex* from, int bytes, Barrier* barrier) {
  asm volatile(
      FFTUNE_WHEN("%4",
                  "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];")::
          "r"(shared_address(to)),
      "l"(from), "r"(bytes), "r"(shared_address(barrier)), "r"(wanted)
      : "memory");
}

FFTUNE_DEVICE void bulk_prefetch_if(int wanted, const void* from, int bytes, bool streaming) {
  if (!streaming) {
    asm volatile(FFTUNE_WHEN("%2", "cp.async.bulk.prefetch.L2.global [%0], %1;")::"l"(from), "r"(bytes),
                 "r"(wanted));
    return;
  }
  unsigned long long policy;
  asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
  asm volatile(FFTUNE_WHEN("%2", "cp.async.bulk.prefetch.L2.global.L2::cache_hint [%0], %1, %3;")::"l"(from),
               "r"(bytes), "r"(wanted), "l"(policy));
}

FFTUNE_DEVICE void await_bulk(Barrier* barrier) {
  asm volatile(
      "{.reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], 0; @!done bra again;}" ::
          "r"(shared_address(barrier))
      : "memory");
}

// Every thread calls this once it has written its part of `from`.
FFTUNE_DEVICE void bulk_store(Complex* to, const Complex* from, int bytes) {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  sync_block();
  if (thread_index() != 0) return;
  asm volatile(
      "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
      "cp.async.bulk.commit_group;"
      "cp.async.bulk.wait_group.read 0;" ::"l"(to),
      "r"(shared_address(from)), "r"(bytes)
      : "memory");
}

// Clusters of blocks, from sm_90 on.

FFTUNE_DEVICE void sync_cluster() {
  asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");
}

// Waits for the cluster's threads, but not for their stores.
FFTUNE_DEVICE void meet_cluster() {
  asm volatile("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;" ::: "memory");
}

// The same place in the shared memory of the block with this rank.
FFTUNE_DEVICE Complex* in_block(int rank, Complex* at) {
  Complex* there;
  asm("mapa.u64 %0, %1, %2;" : "=l"(there) : "l"(at), "r"(rank));
  return there;
}

// Warp-wide operations for matrix.cuh. With g = lane / 4 and q = lane % 4, a lane holds columns 2q and
// 2q + 1 of row g of the product.

FFTUNE_DEVICE unsigned shuffle_xor(unsigned v, int mask) { return __shfl_xor_sync(~0U, v, mask); }

FFTUNE_DEVICE unsigned to_halves(float low, float high) {
  unsigned pair;
  asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(low), "f"(high));
  return pair;
}

FFTUNE_DEVICE float from_half(unsigned short half) {
  float v;
  asm("cvt.f32.f16 %0, %1;" : "=f"(v) : "h"(half));
  return v;
}

// 16x8 times 8x8 in halves. `upper` is in row g and `lower` in row g + 8; `b` is rows 2q, 2q + 1 of column g.
FFTUNE_DEVICE void multiply_add(float (&sum)[4], unsigned upper, unsigned lower, unsigned b) {
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
               : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
               : "r"(upper), "r"(lower), "r"(b));
}

// 8x4 times 4x8. `a` is column q of row g, and `b` row q of column g.
FFTUNE_DEVICE void multiply_add(double (&sum)[2], double a, double b) {
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
               : "+d"(sum[0]), "+d"(sum[1])
               : "d"(a), "d"(b));
}
