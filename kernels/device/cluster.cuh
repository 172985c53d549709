// A cheaper barrier for a cluster, from sm_90 on.
#pragma once

#include "primitives.cuh"

// As sync_cluster(), where each thread has touched no shared memory but its own block's. PTX orders just
// those accesses by this fence, which with a relaxed arrival makes a release; the wait acquires. The plain
// arrival would wait for all loads and stores of global memory too. The fence needs PTX 8.6.
FFTUNE_DEVICE void publish_to_cluster() {
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
  asm volatile("fence.release.sync_restrict::shared::cta.cluster;" ::: "memory");
  meet_cluster();
#else
  sync_cluster();
#endif
}
