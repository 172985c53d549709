// A cuFFT 11 that refuses to run a plan both in place and out of place, or without a work area.
#include <cufftXt.h>

#include <vector>

namespace {

struct FakePlan {
  void* work_area = nullptr;
  bool ran_in_place = false, ran_out_of_place = false;
};

std::vector<FakePlan> plans;

}  // namespace

cufftResult cufftGetVersion(int* version) {
  *version = 11002;
  return CUFFT_SUCCESS;
}

cufftResult cufftCreate(cufftHandle* handle) {
  *handle = static_cast<int>(plans.size());
  plans.emplace_back();
  return CUFFT_SUCCESS;
}

cufftResult cufftDestroy(cufftHandle /*plan*/) { return CUFFT_SUCCESS; }
cufftResult cufftSetAutoAllocation(cufftHandle /*plan*/, int /*autoAllocate*/) { return CUFFT_SUCCESS; }
cufftResult cufftSetStream(cufftHandle /*plan*/, cudaStream_t /*stream*/) { return CUFFT_SUCCESS; }

cufftResult cufftMakePlanMany64(cufftHandle /*plan*/, int /*rank*/, long long* /*n*/, long long* /*inembed*/,
                                long long /*istride*/, long long /*idist*/, long long* /*onembed*/,
                                long long /*ostride*/, long long /*odist*/, cufftType /*type*/,
                                long long /*batch*/, size_t* workSize) {
  *workSize = 100;
  return CUFFT_SUCCESS;
}

cufftResult cufftSetWorkArea(cufftHandle plan, void* workArea) {
  plans.at(plan).work_area = workArea;
  return CUFFT_SUCCESS;
}

cufftResult cufftXtExec(cufftHandle plan, void* input, void* output, int /*direction*/) {
  auto& [work_area, in_place, out_of_place] = plans.at(plan);
  (input == output ? in_place : out_of_place) = true;
  return work_area && in_place != out_of_place ? CUFFT_SUCCESS : CUFFT_EXEC_FAILED;
}
