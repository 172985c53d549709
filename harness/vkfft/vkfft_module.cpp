// VkFFT as an executor. It calls the driver directly, so it is a module that only a bench on a GPU loads.
#define VKFFT_BACKEND 1
#include "harness/vkfft/vkfft_module.hpp"

#include <vkFFT.h>

#include <stdexcept>
#include <string>

namespace fftune {
namespace {

void require(VkFFTResult status, const char* action) {
  if (status == VKFFT_SUCCESS) return;
  throw std::runtime_error(std::string("VkFFT cannot ") + action + " (error " + std::to_string(status) + ")");
}

// Out of place, the signal is VkFFT's input buffer in both directions, and c2r overwrites the spectrum.
class VkfftPlan final : public Executor {
 public:
  VkfftPlan(const Workload& workload, int ordinal) : workload_(workload), device_(ordinal) {
    const std::vector<int64_t> shape = workload.shape();
    VkFFTConfiguration settings{};
    settings.FFTdim = shape.size();
    std::copy(shape.rbegin(), shape.rend(), settings.size);
    settings.numberBatches = workload.batch;
    settings.doublePrecision = workload.precision == Precision::f64;
    settings.performR2C = workload.real() && !workload.walled();
    settings.performDCT = wall_type(workload.basis[2]);
    settings.device = &device_;
    settings.stream = &stream_;
    settings.num_streams = 1;
    settings.bufferSize = &spectrum_bytes_;
    if (!workload.inplace) {
      settings.isInputFormatted = 1;
      settings.inverseReturnToInputBuffer = workload.kind == Kind::c2r;
      settings.inputBufferSize = &signal_bytes_;
      settings.inputBufferStride[0] = workload.nx;
    }
    require(initializeVkFFT(&application_, settings), "plan this workload");
  }

  VkfftPlan(const VkfftPlan&) = delete;
  VkfftPlan& operator=(const VkfftPlan&) = delete;
  ~VkfftPlan() override { deleteVkFFT(&application_); }

  size_t workspace_bytes() const override { return 0; }

  void enqueue(const Buffers& buffers, CUstream_st* stream) const override {
    stream_ = stream;
    pointers_ = {const_cast<void*>(buffers.in), buffers.out};
    if (workload_.kind == Kind::c2r) std::swap(pointers_.first, pointers_.second);
    VkFFTLaunchParams parameters{.buffer = &pointers_.second, .inputBuffer = &pointers_.first};
    require(VkFFTAppend(&application_, workload_.inverse() ? 1 : -1, &parameters), "run the transform");
  }

 private:
  // VkFFT keeps pointers to these.
  Workload workload_;
  CUdevice device_;
  uint64_t signal_bytes_ = workload_.bytes(workload_.inverse() ? workload_.output() : workload_.input());
  uint64_t spectrum_bytes_ = workload_.bytes(workload_.spectrum());
  mutable cudaStream_t stream_ = nullptr;
  mutable std::pair<void*, void*> pointers_;
  mutable VkFFTApplication application_{};
};

}  // namespace
}  // namespace fftune

int fftune_vkfft_version() { return VkFFTGetVersion(); }

fftune::Executor* fftune_vkfft_plan(const fftune::Workload& workload, int ordinal) {
  return new fftune::VkfftPlan(workload, ordinal);
}
