#include "runtime/fallback/capture_shield.hpp"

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

// Null where there can be none. Without a capture, planning does not need one.
CUcontext make_green_context([[maybe_unused]] int ordinal) {
  CUcontext context = nullptr;
#if CUDA_VERSION >= 12040
  try {
    const SharedLibrary& library = driver().library;
    FFTUNE_IMPORT(cuCtxFromGreenCtx);
    FFTUNE_IMPORT(cuDevResourceGenerateDesc);
    FFTUNE_IMPORT(cuDeviceGetDevResource);
    FFTUNE_IMPORT(cuGreenCtxCreate);
    CUdevResource every_sm{};
    CUdevResourceDesc description = nullptr;
    CUgreenCtx green = nullptr;
    check(cuDeviceGetDevResource(ordinal, &every_sm, CU_DEV_RESOURCE_TYPE_SM), kAction);
    check(cuDevResourceGenerateDesc(&description, &every_sm, 1), kAction);
    check(cuGreenCtxCreate(&green, description, ordinal, CU_GREEN_CTX_DEFAULT_STREAM), kAction);
    check(cuCtxFromGreenCtx(&context, green), kAction);
  } catch (const Failure&) {
    return nullptr;
  }
#endif
  return context;
}

class ShieldedFallback final : public Executor {
 public:
  ShieldedFallback(const Workload& workload, double scale) {
    shield().around(workload, [&] { fallback_ = std::make_unique<Fallback>(workload, scale); });
  }

  ~ShieldedFallback() override {
    const std::scoped_lock lock(shield().mutex);
    fallback_.reset();
  }

  size_t workspace_bytes() const override { return fallback_->workspace_bytes(); }

  void enqueue(const Buffers& buffers, cudaStream_t stream) const override {
    const std::scoped_lock lock(shield().mutex);
    fallback_->enqueue(buffers, stream);
  }

 private:
  static CaptureShield& shield() {
    static auto* const immortal = new CaptureShield;
    return *immortal;
  }

  std::unique_ptr<Fallback> fallback_;
};

}  // namespace

CUcontext CaptureShield::context_for(const CurrentDevice& device) {
  if (!is_primary(device)) return nullptr;
  std::erase_if(by_device_, [](const auto& known) { return !known.second.primary.context_lives(); });
  const auto [green, added] = by_device_.try_emplace(device.ordinal);
  if (added) green->second.context = make_green_context(device.ordinal);
  return green->second.context;
}

void CaptureShield::around(const Workload& workload, const std::function<void()>& planning) {
  const std::scoped_lock lock(mutex);
  CUcontext green = cufft_convolves(workload) ? context_for(current_device()) : nullptr;
  if (green) check(driver().cuCtxPushCurrent(green), kAction);
  const auto pop = [](CUcontext popped) { driver().cuCtxPopCurrent(&popped); };
  const std::unique_ptr<CUctx_st, decltype(pop)> pushed(green);
  planning();
}

std::unique_ptr<Executor> make_shielded_fallback(const Workload& workload, double scale) {
  if (!cufft_convolves(workload)) return std::make_unique<Fallback>(workload, scale);
  return std::make_unique<ShieldedFallback>(workload, scale);
}

}  // namespace fftune
