#include <fstream>

#include "probe/checks/device.hpp"
#include "probe/gpu_kernels.hpp"
#include "probe/pointwise.hpp"
#include "runtime/fallback/fallback.hpp"
#include "runtime/launch/launcher.hpp"

namespace fftune {
namespace {

class GpuDevice final : public Device {
 public:
  explicit GpuDevice(cudaStream_t stream) : stream_(stream) {}

  // CUDA reports what the system calls free. Linux manages the memory of an integrated GPU (DGX Spark) and of
  // one that is a NUMA node (GH200), and fills it with cached files.
  size_t free_bytes() override {
    size_t free = 0;
    size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "query the GPU's memory");
    const int ordinal = current_device().ordinal;
    if (device_attribute(cudaDevAttrIntegrated, ordinal) != 0)
      return free + file_cache_bytes("/proc/meminfo");
    if (device_attribute(cudaDevAttrNumaConfig, ordinal) != cudaDeviceNumaConfigNumaNode) return free;
    const int node = device_attribute(cudaDevAttrNumaId, ordinal);
    return free + file_cache_bytes("/sys/devices/system/node/node" + std::to_string(node) + "/meminfo");
  }

  std::shared_ptr<char> allocate(size_t bytes) override { return allocate_on_device(bytes); }

  void fill_bytes(void* data, int value, size_t bytes) override {
    check(cudaMemsetAsync(data, value, bytes, stream_), "fill a buffer");
    finish();
  }

  void fill_noise(const View& view, const Noise& noise) override {
    enqueue_noise(view, noise, stream_);
    finish();
  }

  uint64_t checksum(const void* data, size_t bytes) override {
    return reduce<uint64_t>([&](uint64_t* sum) { enqueue_checksum(data, bytes, sum, stream_); });
  }

  Distance distance(const View& result, const View& reference, double scale,
                    double relative_tolerance) override {
    return reduce<Distance>([&](Distance* total) {
      enqueue_distance(result, reference, scale, relative_tolerance, total, stream_);
    });
  }

  std::shared_ptr<Executor> reference(const Workload& workload, double scale) override {
    auto& [planned, its_scale, executor] = references_.at(static_cast<size_t>(workload.precision));
    if (!executor || planned != workload || its_scale != scale) {
      executor = make_fallback(workload, scale, compile_pointwise(workload, Alignments::natural));
      planned = workload;
      its_scale = scale;
    }
    return executor;
  }

  std::unique_ptr<Executor> load(const Program& program, const Workload& workload, double scale) override {
    return std::make_unique<Launcher>(program, workload, scale);
  }

  void run(const Executor& executor, const Buffers& buffers) override {
    executor.enqueue(buffers, stream_);
    finish();
  }

 private:
  void finish() { check(cudaStreamSynchronize(stream_), "run on the GPU"); }

  template <class T, class Enqueue>
  T reduce(const Enqueue& enqueue) {
    T total{};
    check(cudaMemsetAsync(total_.get(), 0, sizeof total, stream_), "clear a sum");
    enqueue(reinterpret_cast<T*>(total_.get()));
    check(cudaMemcpyAsync(&total, total_.get(), sizeof total, cudaMemcpyDeviceToHost, stream_), "read a sum");
    finish();
    return total;
  }

  cudaStream_t stream_;
  DeviceMemory total_ = allocate_on_device(sizeof(Distance));
  // cuFFT plans slowly, so the last reference in each precision is kept.
  std::array<std::tuple<Workload, double, std::shared_ptr<Executor>>, 2> references_;
};

}  // namespace

std::unique_ptr<Device> make_gpu_device(cudaStream_t stream) { return std::make_unique<GpuDevice>(stream); }

size_t file_cache_bytes(const std::string& meminfo_path) {
  std::ifstream meminfo(meminfo_path);
  size_t bytes = 0;
  size_t kibibytes = 0;
  for (std::string word; meminfo >> word;) {
    if ((word == "Active(file):" || word == "Inactive(file):") && meminfo >> kibibytes)
      bytes += kibibytes << 10;
  }
  return bytes;
}

}  // namespace fftune
