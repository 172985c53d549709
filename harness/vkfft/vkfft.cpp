#include "harness/vkfft/vkfft.hpp"

#include <fmt/format.h>

#include "harness/vkfft/vkfft_module.hpp"
#include "runtime/support/cuda.hpp"

namespace fftune {
namespace {

SharedLibrary load(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) refuse("this build has no VkFFT; install libvkfft-dev and build again");
  dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL);  // the module leaves the driver's functions undefined
  return {{path.c_str()}, FFTUNE_ERROR_CUDA};
}

}  // namespace

Vkfft::Vkfft(const std::filesystem::path& programs) : module_(load(programs / "fftune-vkfft.so")) {}

std::string Vkfft::version() const {
  const int number = module_.function<decltype(&fftune_vkfft_version)>("fftune_vkfft_version")();
  return fmt::format("{}.{}.{}", number / 10000, number / 100 % 100, number % 100);
}

bool Vkfft::serves(Workload workload) {
  const Basis last = workload.basis[2];
  for (int a = 0; workload.walled() && a < 3; ++a) {
    if (workload.basis[a] == Basis::none) continue;
    if (workload.basis[a] != last || is_sine(last) || workload.grid()[a] == 1) return false;
  }
  workload.basis = {};
  return workload.plain();
}

std::shared_ptr<const Executor> Vkfft::plan(const Workload& workload) const {
  const auto make = module_.function<decltype(&fftune_vkfft_plan)>("fftune_vkfft_plan");
  return std::shared_ptr<const Executor>(make(workload, current_device().ordinal));
}

}  // namespace fftune
