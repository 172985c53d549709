// Compiles generated kernels and runs them on vectors, on the host or on the GPU.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "harness/devices/compiler.hpp"
#include "harness/devices/host_device.hpp"
#include "harness/devices/work_stream.hpp"
#include "harness/machine/gpu_info.hpp"
#include "kernels/emit/kernel.hpp"
#include "kernels/ranking/candidates.hpp"
#include "kernels/recipe.hpp"
#include "probe/checks/validation.hpp"
#include "runtime/support/cuda.hpp"
#include "runtime/support/parallel.hpp"

namespace fftune {

enum class Where : int { host, gpu };

using Scalars = std::vector<double>;

class Runner {
 public:
  explicit Runner(Where where)
      : on_gpu_(where == Where::gpu),
        limits_(on_gpu_ ? query_gpu(0).limits : target_limits("b200")),
        device_(on_gpu_ ? make_gpu_device(work_stream()) : make_host_device()) {}

  const DeviceLimits& limits() const { return limits_; }
  Device& device() { return *device_; }

  Program compiled(const Draft& draft) const {
    return draft.compiled([&](const std::string& kernel) {
      return make_blob(compile(kernel, on_gpu_ ? limits_.model.architecture : kHostArchitecture, {}));
    });
  }

  Program compiled(const Kernel& kernel) const {
    return compiled(Draft{{{{.steps = {kernel.step}}}}, {kernel.source}});
  }

  // The best-ranked recipe of the family's middle decomposition.
  Recipe favourite(const Workload& workload, std::string_view family) const {
    const auto found =
        decompositions(*std::ranges::find(families(), family, &Family::name), workload, limits_);
    const Decomposition& decomposition = found.at(found.size() / 2);
    Recipe recipe{decomposition.name()};
    for (const Pass& pass : decomposition.passes)
      recipe.schedules.push_back(ranked_candidates(pass, workload.batch, limits_, 1).at(0).schedule);
    return recipe;
  }

  Program build(const Workload& workload, const Recipe& recipe,
                Alignments alignments = Alignments::natural) const {
    return compiled(draft_program(workload, recipe, limits_, alignments));
  }

  // Output and workspace start as NaN. With hooks, `factors` is their first operand.
  Scalars run(const Workload& workload, const Program& program, const Scalars& input, size_t output_size,
              double scale = 1, const Scalars& factors = {}) {
    return workload.precision == Precision::f32
               ? run_as<float>(workload, program, input, output_size, scale, factors)
               : run_as<double>(workload, program, input, output_size, scale, factors);
  }

  Scalars transform(const Workload& workload, const Program& program, const Scalars& input,
                    const Scalars& factors = {}) {
    return run(workload, program, input, workload.bytes(workload.output()) / scalar_bytes(workload.precision),
               1, factors);
  }

  void copy(void* to, const void* from, size_t bytes) const {
    if (!on_gpu_)
      return static_cast<void>(std::copy_n(static_cast<const char*>(from), bytes, static_cast<char*>(to)));
    check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copy");
    check(cudaDeviceSynchronize(), "copy");
  }

  std::shared_ptr<char> spoilt(size_t bytes) {
    auto memory = device_->allocate(bytes + 1);
    device_->fill_bytes(memory.get(), 0xff, bytes);
    return memory;
  }

 private:
  template <class Real>
  std::shared_ptr<char> uploaded(const Scalars& values) {
    const std::vector<Real> staged(values.begin(), values.end());
    auto memory = spoilt(values.size() * sizeof(Real));
    copy(memory.get(), staged.data(), staged.size() * sizeof(Real));
    return memory;
  }

  template <class Real>
  Scalars run_as(const Workload& workload, const Program& program, const Scalars& input, size_t output_size,
                 double scale, const Scalars& factors) {
    const auto executor = device_->load(program, workload, scale);
    const auto in = uploaded<Real>(input);
    const auto table = uploaded<Real>(factors);
    const auto out = workload.inplace ? in : spoilt(output_size * sizeof(Real));
    const auto workspace = spoilt(executor->workspace_bytes());
    Buffers buffers{in.get(), out.get(), workspace.get()};
    buffers.set(workload.code ? kFirstDeclared : kFactors, table.get());
    device_->run(*executor, buffers);
    std::vector<Real> staged(output_size);
    copy(staged.data(), out.get(), output_size * sizeof(Real));
    return {staged.begin(), staged.end()};
  }

  bool on_gpu_;
  DeviceLimits limits_;
  std::unique_ptr<Device> device_;
};

// Gaps and padding are NaN.
inline Scalars filled(const Workload& workload, const Rows& rows, const Noise& noise) {
  Scalars values(workload.bytes(rows) / scalar_bytes(workload.precision), NAN);
  for (int64_t i = 0; i < rows.scalars(); ++i) values[rows.offset(i)] = noise(rows.offset(i));
  return values;
}

inline Scalars noise_for(const Workload& workload, uint64_t seed, double amplitude = 1) {
  return filled(workload, workload.input(), {seed, workload.precision, amplitude});
}

// Empty unless the workload is a filter.
inline Scalars factors_for(const Workload& workload, uint64_t seed) {
  return filled(workload, workload.factors(), factor_noise(seed, workload.precision));
}

// Relative L2 distance between two outputs, padding aside. What is discarded counts as for uniform noise.
inline double distance(const Workload& workload, const Scalars& result, const Scalars& reference) {
  const Rows rows = workload.output();
  Distance sum;
  for (int64_t i = 0; i < rows.count * rows.used; ++i)
    sum.add(result[rows.offset(i)], reference[rows.offset(i)], 0);
  const double least = least_squares_of_result(workload, static_cast<double>(workload.input().scalars()) / 3);
  return std::sqrt(sum.error_squares / std::max(sum.reference_squares, least));
}

}  // namespace fftune
