#include "harness/devices/host_device.hpp"

#include <unistd.h>

#include <cstring>
#include <new>

#include "harness/devices/compiler.hpp"
#include "harness/devices/host_runner.hpp"
#include "harness/devices/reference.hpp"
#include "kernels/emit/pointwise.hpp"
#include "runtime/support/failure.hpp"

namespace fftune {
namespace {

Program pointwise_on_host(const Workload& workload) {
  if (!workload.code) return {};
  return draft_pointwise(workload, Alignments::natural).compiled([](const std::string& kernel) {
    try {
      return make_blob(compile(kernel, kHostArchitecture, {}));
    } catch (const CompileError& error) {
      refuse(std::string(kBadHooks) + error.what());
    }
  });
}

class HostDevice final : public Device {
 public:
  size_t free_bytes() override { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

  std::shared_ptr<char> allocate(size_t bytes) override {
    static constexpr std::align_val_t kAlignment{kWorkspaceAlignment};
    return {static_cast<char*>(operator new(bytes, kAlignment)),
            [](char* data) { operator delete(data, kAlignment); }};
  }

  void fill_bytes(void* data, int value, size_t bytes) override { std::memset(data, value, bytes); }

  void fill_noise(const View& view, const Noise& noise) override {
    for (int64_t i = 0; i < view.rows.scalars(); ++i) view.set(i, noise(i));
  }

  uint64_t checksum(const void* data, size_t bytes) override {
    uint64_t sum = 0;
    for (size_t i = 0; i < bytes / 4; ++i) {
      uint32_t word = 0;
      std::memcpy(&word, static_cast<const char*>(data) + 4 * i, 4);
      sum += checksum_share(word, static_cast<int64_t>(i));
    }
    return sum;
  }

  Distance distance(const View& result, const View& reference, double scale,
                    double relative_tolerance) override {
    Distance distance;
    for (int64_t i = 0; i < result.rows.scalars(); ++i)
      distance.add(result.get(i), scale * reference.get(i), relative_tolerance);
    return distance;
  }

  std::shared_ptr<Executor> reference(const Workload& workload, double scale) override {
    auto& [compiled_for, pointwise] = pointwise_.at(static_cast<size_t>(workload.precision));
    if (compiled_for != workload) pointwise = pointwise_on_host(workload);
    compiled_for = workload;
    return (workload.precision == Precision::f32 ? host_reference<float>
                                                 : host_reference<double>)(workload, scale, pointwise);
  }

  std::unique_ptr<Executor> load(const Program& program, const Workload& workload, double scale) override {
    return load_on_host(program, workload, scale);
  }

  void run(const Executor& executor, const Buffers& buffers) override { executor.enqueue(buffers, nullptr); }

 private:
  std::array<std::pair<Workload, Program>, 2> pointwise_;  // the last in each precision
};

}  // namespace

std::unique_ptr<Device> make_host_device() { return std::make_unique<HostDevice>(); }

}  // namespace fftune
