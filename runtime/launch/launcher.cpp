#include "runtime/launch/launcher.hpp"

#include <limits>

#include "runtime/support/nvidia_libraries.hpp"

namespace fftune {
namespace {

struct Configuration : CUlaunchConfig {
  Configuration(const Step& step, unsigned blocks, cudaStream_t stream, int64_t round = 0)
      : CUlaunchConfig{.gridDimX = blocks,
                       .gridDimY = 1,
                       .gridDimZ = 1,
                       .blockDimX = static_cast<unsigned>(step.threads),
                       .blockDimY = 1,
                       .blockDimZ = 1,
                       .sharedMemBytes = static_cast<unsigned>(step.shared_bytes),
                       .hStream = stream} {
    attrs = attributes.data();
    // Graphs know such launches from CUDA 12.3. A kernel that is launched plainly merely starts later.
    if (step.dependent && (round > 0 || !step.chunks.overlap) && cuda_of_driver() >= 12030)
      add(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION).programmaticStreamSerializationAllowed = 1;
    if (step.cluster > 1)
      add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {static_cast<unsigned>(step.cluster), 1, 1};
  }
  Configuration(const Configuration&) = delete;

  CUlaunchAttributeValue& add(CUlaunchAttributeID id) { return (attrs[numAttrs++] = {.id = id}).value; }

  std::array<CUlaunchAttribute, 2> attributes{};
};

// How large a cluster can be differs between the cards of one architecture, and between their slices.
void admit_clusters(CUfunction function, const Step& step) {
  check(driver().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1),
        "allow large clusters");
  const Configuration one(step, step.cluster, nullptr);
  int fitting = 0;
  check(driver().cuOccupancyMaxActiveClusters(&fitting, function, &one), "fit a cluster on this GPU");
  if (fitting == 0) check(CUDA_ERROR_INVALID_CLUSTER_SIZE, "fit a cluster on this GPU");
}

}  // namespace

Launcher::Launcher(Program program, const Workload& workload, double scale)
    : program_(std::move(program)), workload_(workload), scale_(scale) {
  std::string constants;
  for (const Variant& variant : program_.variants) {
    auto& kernels = kernels_.emplace_back();
    for (const Step& step : variant.steps) {
      kernels.push_back(load(step));
      kernels.back().constants_offset = constants.size();
      constants += *step.constants;
      constants.resize(round_up(std::ssize(constants), kWorkspaceAlignment));
    }
  }
  if (constants.empty()) return;
  // Kernels read constants before they wait for their predecessor, so the upload must be complete.
  constants_ = allocate_on_device(constants.size());
  const Stream stream = make_stream();
  check(cudaMemcpyAsync(constants_.get(), constants.data(), constants.size(), cudaMemcpyHostToDevice,
                        stream.get()),
        "upload a plan's constants");
  check(cudaStreamSynchronize(stream.get()), "upload a plan's constants");
}

Launcher::Kernel Launcher::load(const Step& step) const {
  if (step.grid.blocks(workload_.batch) > std::numeric_limits<int32_t>::max())
    refuse("the batch needs more blocks than a launch has");
  CUmodule module = nullptr;
  check(driver().cuModuleLoadData(&module, step.code->data()), "load a cubin");
  Kernel kernel{.blocks = static_cast<unsigned>(step.blocks(workload_.batch))};
  kernel.module.reset(module);
  check(driver().cuModuleGetFunction(&kernel.function, module, step.entry.c_str()), "find a cubin's kernel");
  check(driver().cuFuncSetAttribute(kernel.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                    step.shared_bytes),
        "reserve shared memory");
  check(driver().cuFuncSetAttribute(kernel.function, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                                    step.carveout),
        "set the shared memory carve-out");
  if (step.cluster > 1) admit_clusters(kernel.function, step);
  return kernel;
}

void Launcher::enqueue(const Buffers& buffers, cudaStream_t stream) const {
  const size_t variant = variant_for(program_, buffers);
  const std::vector<Step>& steps = program_.variants[variant].steps;
  for (size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    const Kernel& kernel = kernels_[variant][i];
    ArgumentWords words{};
    std::array<void*, kMaxArguments> arguments{};
    for (size_t a = 0; a < step.arguments.size(); ++a) arguments[a] = &words[a];

    for (int64_t round = 0; round < step.chunks.rounds(workload_.batch); ++round) {
      const Configuration config(step, kernel.blocks, stream, round);
      words =
          bind_arguments(step, workload_, scale_, buffers, constants_.get() + kernel.constants_offset, round);
      try {
        check(driver().cuLaunchKernelEx(&config, kernel.function, arguments.data(), nullptr),
              "launch a kernel");
      } catch (const Failure& failure) {
        throw UnfinishedLaunch(failure, i > 0 || round > 0);
      }
    }
  }
}

}  // namespace fftune
