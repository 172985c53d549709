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

int version_number() {
  int version = 0;
  check_cufft(cufft().cufftGetVersion(&version), "tell its version");
  return version;
}

// A real row has another length in place. With cuFFT 11.0.2, a c2r plan that has once run in place can give
// wrong values out of place, for rows such as 1,250 and 3,000 long. cuFFT 12.0 does not.
bool may_mix_placements(const Workload& workload) { return !workload.real() || version_number() >= 12000; }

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
  const int version = version_number();
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 100) + "." +
         std::to_string(version % 100);
}

CufftPlan::Handle::Handle() { check_cufft(cufft().cufftCreate(&id), "create a plan"); }
CufftPlan::Handle::~Handle() { cufft().cufftDestroy(id); }

CufftPlan::CufftPlan(const Workload& workload, bool patient)
    : handles_(may_mix_placements(workload) ? 1 : 2), inverse_(workload.inverse()) {
  const std::vector<int64_t> extents = workload.shape();
  std::vector<long long> shape(extents.begin(), extents.end());
  Embedding in(workload.input_strides(), shape);
  Embedding out(workload.output_strides(), shape);
  const bool strided = workload.strided();  // with null extents, cuFFT ignores the strides
  for (const Handle& handle : handles_) {
    if (patient) {
      constexpr int kPatientJit = 1;  // older headers have neither the name nor the function
      const auto set =
          cufft().library.function<cufftResult (*)(cufftHandle, int, long long)>("cufftSetPlanPropertyInt64");
      check_cufft(set(handle.id, kPatientJit, 1), "plan patiently");
    }
    check_cufft(cufft().cufftSetAutoAllocation(handle.id, 0), "hand over its work area");
    check_cufft(cufft().cufftMakePlanMany64(handle.id, static_cast<int>(shape.size()), shape.data(),
                                            strided ? in.extents.data() : nullptr, in.stride, in.distance,
                                            strided ? out.extents.data() : nullptr, out.stride, out.distance,
                                            transform_type(workload), workload.batch, &work_bytes_),
                "plan this workload");
  }
}

void CufftPlan::enqueue(const Buffers& buffers, CUstream_st* stream) const {
  Handle& handle = buffers.in == buffers.out ? handles_.back() : handles_.front();
  if (stream != handle.stream) {
    check_cufft(cufft().cufftSetStream(handle.id, stream), "use the stream");
    handle.stream = stream;
  }
  if (char* area = align_workspace(buffers.workspace); area != handle.work_area) {
    check_cufft(cufft().cufftSetWorkArea(handle.id, area), "use the workspace");
    handle.work_area = area;
  }
  check_cufft(cufft().cufftXtExec(handle.id, const_cast<void*>(buffers.in), buffers.out,
                                  inverse_ ? CUFFT_INVERSE : CUFFT_FORWARD),
              "run the transform");
}

}  // namespace fftune
