#include "runtime/fallback/cufft_plan.hpp"

#include <cufftXt.h>

#include <vector>

#include "runtime/fallback/unfused.hpp"
#include "runtime/support/factors.hpp"
#include "runtime/support/nvidia_libraries.hpp"

namespace fftune {
namespace {

struct Cufft {
  SharedLibrary library = load_nvidia(kCufftLibrary).behind_stand_in("fftune_real_cufft");
  FFTUNE_IMPORT(cufftCreate);
  FFTUNE_IMPORT(cufftDestroy);
  FFTUNE_IMPORT(cufftGetVersion);
  FFTUNE_IMPORT(cufftMakePlanMany64);
  FFTUNE_IMPORT(cufftSetAutoAllocation);
  FFTUNE_IMPORT(cufftSetStream);
  FFTUNE_IMPORT(cufftSetWorkArea);
  FFTUNE_IMPORT(cufftXtExec);
};

const Cufft& cufft() {
  static const Cufft loaded;
  return loaded;
}

void check_cufft(cufftResult status, const char* action) {
  if (status == CUFFT_SUCCESS) return;
  throw Failure(status == CUFFT_ALLOC_FAILED ? FFTUNE_ERROR_OUT_OF_MEMORY : FFTUNE_ERROR_CUDA,
                std::string("cuFFT cannot ") + action + " (cufftResult " + std::to_string(status) + ")");
}

cufftType transform_type(const Workload& workload) {
  const bool single = workload.precision == Precision::f32;
  if (workload.kind == Kind::r2c) return single ? CUFFT_R2C : CUFFT_D2Z;
  if (workload.kind == Kind::c2r) return single ? CUFFT_C2R : CUFFT_Z2D;
  return single ? CUFFT_C2C : CUFFT_Z2Z;
}

// One side in cuFFT's advanced layout: the corner of a dense array, whose elements lie `stride` apart.
struct Embedding {
  Embedding(const Strides& strides, const std::vector<long long>& shape)
      : extents(shape), stride(strides.back()), distance(strides.front()) {
    const size_t slowest = strides.size() - shape.size();
    for (size_t axis = 1; axis < shape.size(); ++axis)
      extents[axis] = strides[slowest + axis - 1] / strides[slowest + axis];
  }

  std::vector<long long> extents;
  long long stride, distance;
};

}  // namespace

bool cufft_convolves(const Workload& workload) {
  return largest_prime_factor(sequence_transform(workload).points()) > 127;
}

std::string cufft_version() {
  int version = 0;
  check_cufft(cufft().cufftGetVersion(&version), "tell its version");
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 100) + "." +
         std::to_string(version % 100);
}

CufftPlan::Handle::Handle() { check_cufft(cufft().cufftCreate(&id), "create a plan"); }
CufftPlan::Handle::~Handle() { cufft().cufftDestroy(id); }

CufftPlan::CufftPlan(const Workload& workload, bool patient) : inverse_(workload.inverse()) {
  const std::vector<int64_t> extents = workload.shape();
  std::vector<long long> shape(extents.begin(), extents.end());
  if (patient) {
    constexpr int kPatientJit = 1;  // older headers have neither the name nor the function
    const auto set =
        cufft().library.function<cufftResult (*)(cufftHandle, int, long long)>("cufftSetPlanPropertyInt64");
    check_cufft(set(handle_.id, kPatientJit, 1), "plan patiently");
  }
  check_cufft(cufft().cufftSetAutoAllocation(handle_.id, 0), "hand over its work area");
  Embedding in(workload.input_strides(), shape);
  Embedding out(workload.output_strides(), shape);
  const bool strided = workload.strided();  // with null extents, cuFFT ignores the strides
  check_cufft(cufft().cufftMakePlanMany64(handle_.id, static_cast<int>(shape.size()), shape.data(),
                                          strided ? in.extents.data() : nullptr, in.stride, in.distance,
                                          strided ? out.extents.data() : nullptr, out.stride, out.distance,
                                          transform_type(workload), workload.batch, &work_bytes_),
              "plan this workload");
}

void CufftPlan::enqueue(const Buffers& buffers, CUstream_st* stream) const {
  if (stream != stream_) {
    check_cufft(cufft().cufftSetStream(handle_.id, stream), "use the stream");
    stream_ = stream;
  }
  if (char* area = align_workspace(buffers.workspace); area != work_area_) {
    check_cufft(cufft().cufftSetWorkArea(handle_.id, area), "use the workspace");
    work_area_ = area;
  }
  check_cufft(cufft().cufftXtExec(handle_.id, const_cast<void*>(buffers.in), buffers.out,
                                  inverse_ ? CUFFT_INVERSE : CUFFT_FORWARD),
              "run the transform");
}

}  // namespace fftune
