#include "runtime/fallback/capture_shield.hpp"

#include <map>
#include <mutex>

#include "runtime/fallback/fallback.hpp"

namespace fftune {
namespace {

constexpr const char* kAction = "plan in a green context";

bool is_primary(const CurrentDevice& device) {
  const SharedLibrary& library = driver().library;
  FFTUNE_IMPORT(cuDevicePrimaryCtxGetState);
  FFTUNE_IMPORT(cuDevicePrimaryCtxRelease);
  FFTUNE_IMPORT(cuDevicePrimaryCtxRetain);
  unsigned flags = 0;
  int active = 0;
  check(cuDevicePrimaryCtxGetState(device.ordinal, &flags, &active), kAction);
  if (active == 0) return false;
  CUcontext primary = nullptr;
  check(cuDevicePrimaryCtxRetain(&primary, device.ordinal), kAction);
  cuDevicePrimaryCtxRelease(device.ordinal);
  return primary == device.context;
}

// A green context takes some 20 MB and serves one thread at a time, so a device's plans take turns at one.
struct SharedShield : CaptureShield {
  using CaptureShield::CaptureShield;
  std::mutex mutex;
};

std::shared_ptr<SharedShield> shield_for(const Workload& workload) {
  static std::mutex mutex;
  static std::map<CUcontext, std::weak_ptr<SharedShield>> living;
  const std::scoped_lock lock(mutex);
  std::weak_ptr<SharedShield>& known = living[current_device().context];
  std::shared_ptr<SharedShield> shield = known.lock();
  if (!shield) known = shield = std::make_shared<SharedShield>(workload);
  return shield;
}

class ShieldedFallback final : public Executor {
 public:
  ShieldedFallback(const Workload& workload, double scale, const Program& pointwise)
      : shield_(shield_for(workload)) {
    const std::scoped_lock lock(shield_->mutex);
    shield_->around([&] { fallback_ = make_fallback(workload, scale, pointwise); });
  }

  ~ShieldedFallback() override {
    const std::scoped_lock lock(shield_->mutex);
    fallback_.reset();
  }

  size_t workspace_bytes() const override { return fallback_->workspace_bytes(); }

  void enqueue(const Buffers& buffers, cudaStream_t stream) const override {
    const std::scoped_lock lock(shield_->mutex);
    fallback_->enqueue(buffers, stream);
  }

 private:
  std::shared_ptr<SharedShield> shield_;
  std::unique_ptr<Executor> fallback_;
};

}  // namespace

CaptureShield::CaptureShield(const Workload& workload) {
  if (!cufft_convolves(workload)) return;
#if CUDA_VERSION >= 12040
  const CurrentDevice device = current_device();
  try {
    const SharedLibrary& library = driver().library;
    FFTUNE_IMPORT(cuCtxFromGreenCtx);
    FFTUNE_IMPORT(cuDevResourceGenerateDesc);
    FFTUNE_IMPORT(cuDeviceGetDevResource);
    FFTUNE_IMPORT(cuGreenCtxCreate);
    FFTUNE_IMPORT(cuGreenCtxDestroy);
    CUdevResource every_sm{};
    CUdevResourceDesc description = nullptr;
    CUgreenCtx green = nullptr;
    check(cuDeviceGetDevResource(device.ordinal, &every_sm, CU_DEV_RESOURCE_TYPE_SM), kAction);
    check(cuDevResourceGenerateDesc(&description, &every_sm, 1), kAction);
    check(cuGreenCtxCreate(&green, description, device.ordinal, CU_GREEN_CTX_DEFAULT_STREAM), kAction);
    green_.reset(green, cuGreenCtxDestroy);
    check(cuCtxFromGreenCtx(&context_, green), kAction);
  } catch (const Failure&) {
    green_.reset();  // without a capture, planning needs none
  }
#endif
}

void CaptureShield::around(const std::function<void()>& planning) const {
  if (green_) check(driver().cuCtxPushCurrent(context_), kAction);
  const auto pop = [](CUcontext popped) { driver().cuCtxPopCurrent(&popped); };
  const std::unique_ptr<CUctx_st, decltype(pop)> pushed(green_ ? context_ : nullptr);
  planning();
}

std::unique_ptr<Executor> make_shielded_fallback(const Workload& workload, double scale,
                                                 const Program& pointwise) {
  if (cufft_convolves(workload) && is_primary(current_device()))
    return std::make_unique<ShieldedFallback>(workload, scale, pointwise);
  return make_fallback(workload, scale, pointwise);
}

}  // namespace fftune
