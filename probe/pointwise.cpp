#include "probe/pointwise.hpp"

#include <mutex>
#include <utility>

#include "kernels/emit/pointwise.hpp"
#include "probe/builder.hpp"
#include "probe/nvrtc.hpp"
#include "runtime/fallback/fallback.hpp"
#include "runtime/support/cuda.hpp"

namespace fftune {

Program compile_pointwise(const Workload& workload, Alignments alignments) {
  if (!workload.code) return {};
  constexpr size_t kMostKept = 64;
  static std::mutex mutex;
  static auto& kept = *new std::map<int, Codes>;  // threads may outlast statics
  const int architecture = current_device().model.architecture;
  const auto compile = [&](const std::string& kernel) -> Code {
    try {
      return {make_blob(compile_cubin(kernel, architecture))};
    } catch (const CompileError& error) {
      return {nullptr, rejection(error.what())};
    }
  };
  const std::scoped_lock lock(mutex);
  // Taken out, so that what a missing compiler leaves unfinished is not kept.
  Codes codes = std::exchange(kept[architecture], {});
  const Built built =
      build_all(1, [&](size_t) { return draft_pointwise(workload, alignments); }, compile, codes)[0];
  if (codes.size() < kMostKept) kept[architecture] = std::move(codes);
  if (!built.program) refuse(std::string(kBadHooks) + built.refusal.reason);
  return *built.program;
}

std::unique_ptr<Executor> fallback_for(const Workload& workload, double scale) {
  return make_fallback(workload, scale, compile_pointwise(workload));
}

}  // namespace fftune
