// Where a program runs and is checked: the current GPU, or the host.
#pragma once

#include <memory>
#include <string>

#include "probe/checks/elementwise.hpp"
#include "probe/checks/view.hpp"
#include "runtime/model/executor.hpp"

namespace fftune {

// Every method has finished its work when it returns.
class Device {
 public:
  virtual ~Device() = default;

  // With what the system would give up on demand.
  virtual size_t free_bytes() = 0;
  // Aligned to 256 bytes.
  virtual std::shared_ptr<char> allocate(size_t bytes) = 0;
  virtual void fill_bytes(void* data, int value, size_t bytes) = 0;
  virtual void fill_noise(const View& view, const Noise& noise) = 0;
  // Over whole 32-bit words.
  virtual uint64_t checksum(const void* data, size_t bytes) = 0;
  // From `scale` times a reference.
  virtual Distance distance(const View& result, const View& reference, double scale,
                            double relative_tolerance) = 0;

  // The trusted transform, for a workload as twin_of() gives it: cuFFT on a GPU, KISS FFT on the host.
  virtual std::shared_ptr<Executor> reference(const Workload& workload, double scale) = 0;
  // The program's code must have been compiled for this device.
  virtual std::unique_ptr<Executor> load(const Program& program, const Workload& workload, double scale) = 0;
  virtual void run(const Executor& executor, const Buffers& buffers) = 0;
};

// The current GPU, working on this stream alone.
std::unique_ptr<Device> make_gpu_device(CUstream_st* stream);

// The cache of files that Linux can drop, by its `meminfo` for the machine or for one NUMA node.
size_t file_cache_bytes(const std::string& meminfo_path);

}  // namespace fftune
