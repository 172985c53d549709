/* A cuFFT 11 that refuses to run a plan both in place and out of place, or without a work area. */
#include <cufftXt.h>

enum { kMaxPlans = 16, kOutOfPlace = 1, kInPlace = 2 };

static int plans;
static int placements[kMaxPlans];
static void* work_areas[kMaxPlans];

cufftResult cufftGetVersion(int* version) {
  *version = 11002;
  return CUFFT_SUCCESS;
}

cufftResult cufftCreate(cufftHandle* handle) {
  if (plans == kMaxPlans) return CUFFT_ALLOC_FAILED;
  *handle = plans++;
  return CUFFT_SUCCESS;
}

cufftResult cufftDestroy(cufftHandle plan) { return CUFFT_SUCCESS; }
cufftResult cufftSetAutoAllocation(cufftHandle plan, int autoAllocate) { return CUFFT_SUCCESS; }
cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) { return CUFFT_SUCCESS; }

cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* n, long long* inembed,
                                long long istride, long long idist, long long* onembed, long long ostride,
                                long long odist, cufftType type, long long batch, size_t* workSize) {
  *workSize = 100;
  return CUFFT_SUCCESS;
}

cufftResult cufftSetWorkArea(cufftHandle plan, void* workArea) {
  work_areas[plan] = workArea;
  return CUFFT_SUCCESS;
}

cufftResult cufftXtExec(cufftHandle plan, void* input, void* output, int direction) {
  placements[plan] |= input == output ? kInPlace : kOutOfPlace;
  return work_areas[plan] && placements[plan] != (kInPlace | kOutOfPlace) ? CUFFT_SUCCESS : CUFFT_EXEC_FAILED;
}
