#include "planner/workbench.hpp"
#include "probe/gpu_limits.hpp"
#include "probe/nvrtc.hpp"
#include "probe/timing/timing.hpp"
#include "runtime/fallback/fallback.hpp"

namespace fftune {
namespace {

class GpuWorkbench final : public Workbench {
 public:
  DeviceLimits limits() override { return limits_; }
  Device& device() override { return *device_; }

  std::string compile(const std::string& kernel) override {
    return compile_cubin(kernel, limits_.model.architecture);
  }

  Rivals rivals(const Workload& workload) override {
    return {{std::make_shared<Fallback>(workload, 1), workload.inplace}, cufft_subjects(workload).bare};
  }

  std::vector<double> time(const Workload& workload, std::span<const Subject> subjects,
                           int samples) override {
    std::vector<double> times;
    for (const Samples& series : time_briefly(workload, subjects, samples, stream_.get()))
      times.push_back(series.median_us());
    return times;
  }

  Evidence versions() override { return {.compiler = nvrtc_identity(), .cufft = cufft_version()}; }

 private:
  DeviceLimits limits_ = query_limits(current_device().ordinal);
  Stream stream_ = make_stream();
  std::unique_ptr<Device> device_ = make_gpu_device(stream_.get());
};

}  // namespace

std::unique_ptr<Workbench> make_gpu_workbench() { return std::make_unique<GpuWorkbench>(); }

}  // namespace fftune
