#include "runtime/support/cuda.hpp"

#include <array>
#include <tuple>

namespace fftune {
namespace {

[[noreturn]] void fail(bool out_of_memory, const char* action, const std::string& cause) {
  throw Failure(out_of_memory ? FFTUNE_ERROR_OUT_OF_MEMORY : FFTUNE_ERROR_CUDA,
                std::string("cannot ") + action + ": " + cause);
}

}  // namespace

const Driver& driver() {
  static const Driver loaded;
  return loaded;
}

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or a later launch would report it again
  int version = 0;
  // The same status stands for an old driver and for none.
  const bool no_driver =
      status == cudaErrorInsufficientDriver && cudaDriverGetVersion(&version) == cudaSuccess && version == 0;
  fail(status == cudaErrorMemoryAllocation, action,
       no_driver ? "no NVIDIA driver is installed" : cudaGetErrorString(status));
}

void check(CUresult status, const char* action) {
  if (status == CUDA_SUCCESS) return;
  const char* cause = nullptr;
  driver().cuGetErrorString(status, &cause);
  fail(status == CUDA_ERROR_OUT_OF_MEMORY, action, cause ? cause : "error " + std::to_string(status));
}

DeviceMemory allocate_on_device(size_t bytes) {
  void* memory = nullptr;
  if (bytes > 0) check(cudaMalloc(&memory, bytes), "allocate GPU memory");
  return DeviceMemory(static_cast<char*>(memory));
}

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  return Stream(stream);
}

ContextWitness::ContextWitness() : memory_(allocate_on_device(1)), id_(allocation_id()) {}

ContextWitness::~ContextWitness() {
  if (!context_lives()) std::ignore = memory_.release();
}

std::optional<unsigned long long> ContextWitness::allocation_id() const {
  unsigned long long id = 0;
  unsigned type = 0;
  std::array attributes{CU_POINTER_ATTRIBUTE_BUFFER_ID, CU_POINTER_ATTRIBUTE_MEMORY_TYPE};
  std::array<void*, 2> values{&id, &type};
  const CUresult status = driver().cuPointerGetAttributes(attributes.size(), attributes.data(), values.data(),
                                                          reinterpret_cast<CUdeviceptr>(memory_.get()));
  return status == CUDA_SUCCESS && type != 0 ? std::optional(id) : std::nullopt;
}

void require_no_blocking_capture() {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  if (cudaStreamIsCapturing(cudaStreamLegacy, &status) != cudaErrorStreamCaptureImplicit) return;
  cudaGetLastError();
  throw Failure(FFTUNE_ERROR_CUDA,
                "a graph is being captured from a blocking stream, and planning with cuFFT would end that "
                "capture; plan before capturing");
}

int device_attribute(cudaDeviceAttr attribute, int ordinal) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, ordinal), "query the GPU");
  return value;
}

GpuModel query_model(int ordinal) {
  const auto attribute = [&](cudaDeviceAttr which) { return device_attribute(which, ordinal); };
  const int architecture =
      10 * attribute(cudaDevAttrComputeCapabilityMajor) + attribute(cudaDevAttrComputeCapabilityMinor);
  std::array<char, 256> name{};
  check(driver().cuDeviceGetName(name.data(), name.size(), ordinal), "query the GPU's name");
  return {name.data(), architecture, attribute(cudaDevAttrMultiProcessorCount),
          attribute(cudaDevAttrL2CacheSize)};
}

CurrentDevice current_device() {
  CurrentDevice device;
  check(cudaGetDevice(&device.ordinal), "find a GPU");
  check(driver().cuCtxGetCurrent(&device.context), "find the CUDA context");
  if (!device.context) {
    check(cudaSetDevice(device.ordinal), "start the GPU");
    check(driver().cuCtxGetCurrent(&device.context), "find the CUDA context");
  }
  device.model = query_model(device.ordinal);
  device.shared_bytes_per_block = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device.ordinal);
  return device;
}

}  // namespace fftune
