#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "runtime/model/executor.hpp"
#include "runtime/support/shared_library.hpp"

namespace fftune {

// The optional VkFFT baseline.
class Vkfft {
 public:
  // `programs` is the folder of the worker. Refuses if this build has no VkFFT.
  explicit Vkfft(const std::filesystem::path& programs);

  std::string version() const;
  // Dense transforms of the whole grid: periodic, or with one type of cosine along all axes.
  static bool serves(Workload workload);
  // For the current GPU and such a workload. Like cuFFT's, its c2r overwrites the input.
  std::shared_ptr<const Executor> plan(const Workload& workload) const;

 private:
  SharedLibrary module_;
};

}  // namespace fftune
