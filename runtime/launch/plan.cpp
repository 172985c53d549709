#include "runtime/launch/plan.hpp"

#include <tuple>

#include "runtime/fallback/capture_shield.hpp"
#include "runtime/fallback/fallback.hpp"
#include "runtime/launch/launcher.hpp"
#include "runtime/on_demand/exit_hold.hpp"
#include "runtime/table/miss_log.hpp"

namespace fftune {
namespace {

// A shield makes cudaDeviceReset fail while the plan lives, and programs for fftune 0.1 may count on that
// call. So only the option asks for one, and $FFTUNE_ON_DEMAND does not.
std::unique_ptr<Executor> load_fallback(const Workload& workload, double scale, const Program& pointwise,
                                        bool shielded) {
  require_no_blocking_capture();
  try {
    return shielded ? make_shielded_fallback(workload, scale, pointwise)
                    : make_fallback(workload, scale, pointwise);
  } catch (const Failure& failure) {
    if (failure.status() != FFTUNE_ERROR_CUDA) throw;
    throw Failure(
        failure.status(),
        failure.what() + std::string(", as happens when GPU memory is short, and for some lengths while a "
                                     "graph is being captured; if one is, plan before capturing"));
  }
}

void require_host_memory(const void* pointer, std::string_view name) {
  std::array<unsigned, 2> facts{};
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
  std::array<void*, 2> values{facts.data(), &facts[1]};
  check(driver().cuPointerGetAttributes(attributes.size(), attributes.data(), values.data(),
                                        reinterpret_cast<CUdeviceptr>(pointer)),
        "inspect a pointer");
  if (facts[0] == CU_MEMORYTYPE_DEVICE && facts[1] == 0)
    refuse(std::string(name) + " is declared on the host and lies on the GPU; declare it with strides of 0");
}

// A list with code is too long for a message.
std::string how_to_tune(const Workload& workload) {
  return (workload.code ? "; to tune it, set $FFTUNE_LOG_MISSES and run `fftune campaign LOG"
                        : "; to tune it, run `fftune campaign " + to_string(workload)) +
         " -o DIR --install`";
}

}  // namespace

DevicePlan::DevicePlan(const Entries* table, const Workload& workload, const fftune_options& options)
    : workload_(workload), operands_(operands_of_call(workload)) {
  check_options(options, workload.precision);
  const ExitHold hold;
  device_ = current_device();
  const RelaxedCapture relaxed;
  try {
    load(table, options);
  } catch (...) {
    release();  // while the mode is still relaxed
    throw;
  }
}

void DevicePlan::load(const Entries* table, const fftune_options& options) {
  const double scale = options.scale == 0 ? 1 : options.scale;
  choice_ = choose({table, workload_, options, device_.model, device_.shared_bytes_per_block},
                   process_on_demand(), [&](const Program& program) {
                     if (!witness_) witness_.emplace();
                     executor_ = std::make_unique<Launcher>(program, workload_, scale);
                   });
  if (choice_.miss && !log_miss(workload_))
    choice_.reasons.emplace_back("$FFTUNE_LOG_MISSES cannot be written");

  const std::string subject = to_string(workload_) + " on " + device_.model.name + ": ";
  std::string reasons;
  for (const std::string& reason : choice_.reasons) reasons += "; " + reason;
  if (choice_.miss && choice_.reason != FFTUNE_REASON_BEYOND_KERNELS) reasons += how_to_tune(workload_);
  if (executor_) {
    description_ = subject + choice_.description + reasons;
    return;
  }
  try {
    if (options.forbid_fallback) throw Failure(FFTUNE_ERROR_NO_PLAN, "the options forbid cuFFT");
    if (workload_.code && !choice_.pointwise)
      throw Failure(FFTUNE_ERROR_NO_PLAN, "no stored plan holds this code, and there is no compiler for it");
    if (!options.skip_fallback) {
      if (!witness_) witness_.emplace();
      executor_ = load_fallback(workload_, scale, choice_.pointwise.value_or(Program{}),
                                options.on_demand > FFTUNE_ON_DEMAND_DEFAULT || workload_.code);
    }
  } catch (const Failure& failure) {
    throw Failure(failure.status(), subject + failure.what() + reasons);
  }
  description_ = subject + "cuFFT " + cufft_version() + reasons;
}

void DevicePlan::release() {
  executor_.reset();
  witness_.reset();
}

DevicePlan::~DevicePlan() {
  if (!witness_) return;
  // The handles of a dead context may name the caller's things by now. Some host memory is lost with them.
  if (!witness_->context_lives() || driver().cuCtxPushCurrent(device_.context) != CUDA_SUCCESS) {
    std::ignore = executor_.release();
    return;
  }
  const RelaxedCapture relaxed;
  release();
  CUcontext popped = nullptr;
  driver().cuCtxPopCurrent(&popped);
}

void DevicePlan::require_context() const {
  if (!witness_->context_lives())
    refuse("the plan's CUDA context has been destroyed or reset; create the plan again");
  CUcontext context = nullptr;
  check(driver().cuCtxGetCurrent(&context), "find the CUDA context");
  if (!context) {  // a thread that has not used CUDA yet
    check(driver().cuCtxSetCurrent(device_.context), "use the plan's CUDA context");
  } else if (context != device_.context) {
    refuse("the plan belongs to device " + std::to_string(device_.ordinal) +
           ", and another device or context is current; call cudaSetDevice first");
  }
}

void DevicePlan::require_device_memory(const void* pointer, std::string_view name,
                                       cudaStream_t stream) const {
  unsigned type = 0;
  unsigned managed = 0;
  int ordinal = 0;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, 3> values{&type, &managed, &ordinal};
  check(driver().cuPointerGetAttributes(attributes.size(), attributes.data(), values.data(),
                                        reinterpret_cast<CUdeviceptr>(pointer)),
        "inspect a pointer");
  if (managed != 0 || (type == CU_MEMORYTYPE_DEVICE && ordinal == device_.ordinal)) return;
  if (type == CU_MEMORYTYPE_DEVICE) {
    refuse(std::string(name) + " is on device " + std::to_string(ordinal) + " and the plan on device " +
           std::to_string(device_.ordinal));
  }
  // A GH200 or a DGX Spark shares the host's page tables, so any memory is the GPU's. Other cards may reach
  // pageable memory too, but by faults across PCIe, and there such a pointer is a mistake.
  if (device_attribute(cudaDevAttrPageableMemoryAccessUsesHostPageTables, device_.ordinal) != 0) return;
  // Memory that a graph allocates is unknown to the driver while that graph is being captured.
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream, &capture), "inspect the stream");
  if (type == 0 && capture == cudaStreamCaptureStatusActive) return;
  refuse(std::string(name) + " is not in GPU memory; allocate it with cudaMalloc");
}

void DevicePlan::execute(const Buffers& buffers, size_t workspace_bytes, cudaStream_t stream) const {
  if (!executor_) refuse("the plan would run cuFFT, and was created with skip_fallback");
  const size_t needed = executor_->workspace_bytes();
  check_buffers(workload_, operands_, buffers, workspace_bytes, needed);
  require_context();
  for (const Operand& operand : operands_)
    operand.on_host ? require_host_memory(buffers[operand.slot], operand.name)
                    : require_device_memory(buffers[operand.slot], operand.name, stream);
  if (needed > 0) require_device_memory(buffers.workspace, "the workspace", stream);
  executor_->enqueue(buffers, stream);
}

}  // namespace fftune
