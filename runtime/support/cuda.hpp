// The parts of CUDA that the runtime uses, with errors as exceptions and an owner for each handle.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <memory>
#include <optional>
#include <string>
#include <type_traits>

#include "runtime/model/gpu_model.hpp"
#include "runtime/support/shared_library.hpp"

namespace fftune {

// CUDA 12's runtime interface cannot load a cubin before 12.8, so kernels go through the driver's.
struct Driver {
  SharedLibrary library{{"libcuda.so.1"}, FFTUNE_ERROR_CUDA};
  FFTUNE_IMPORT(cuCtxGetCurrent);
  FFTUNE_IMPORT(cuCtxPopCurrent);
  FFTUNE_IMPORT(cuCtxPushCurrent);
  FFTUNE_IMPORT(cuCtxSetCurrent);
  FFTUNE_IMPORT(cuDeviceGetName);
  FFTUNE_IMPORT(cuFuncSetAttribute);
  FFTUNE_IMPORT(cuGetErrorString);
  FFTUNE_IMPORT(cuLaunchKernelEx);
  FFTUNE_IMPORT(cuModuleGetFunction);
  FFTUNE_IMPORT(cuModuleLoadData);
  FFTUNE_IMPORT(cuModuleUnload);
  FFTUNE_IMPORT(cuOccupancyMaxActiveClusters);
  FFTUNE_IMPORT(cuPointerGetAttributes);
};

const Driver& driver();

// `action` completes "cannot ...".
void check(cudaError_t status, const char* action);
void check(CUresult status, const char* action);

// Owns a handle that `Release` frees.
template <auto Release>
struct Releaser {
  void operator()(auto* handle) const { Release(handle); }
};
template <class Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

using DeviceMemory = Owned<char*, cudaFree>;
DeviceMemory allocate_on_device(size_t bytes);

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
// Does not synchronise with the default stream.
Stream make_stream();

// Tells whether the context that was current at its birth still exists. That context's handle cannot: a new
// context may get the same one, and the same addresses for its memory. The id of an allocation is never
// reused.
class ContextWitness {
 public:
  ContextWitness();
  ContextWitness(const ContextWitness&) = delete;
  ContextWitness& operator=(const ContextWitness&) = delete;
  ~ContextWitness();

  bool context_lives() const { return allocation_id() == id_; }

 private:
  std::optional<unsigned long long> allocation_id() const;

  DeviceMemory memory_;
  std::optional<unsigned long long> id_;
};

// CUDA otherwise forbids allocating, freeing and waiting while a graph is being captured.
class RelaxedCapture {
 public:
  RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

// Throws if a stream that synchronises with the default one is being captured, in any thread.
void require_no_blocking_capture();

struct CurrentDevice {
  int ordinal = 0;
  CUcontext context = nullptr;
  GpuModel model;
  int shared_bytes_per_block = 0;
};

// Starts the device's context if the thread has none.
CurrentDevice current_device();
// These two start no context.
GpuModel query_model(int ordinal);
int device_attribute(cudaDeviceAttr attribute, int ordinal);

}  // namespace fftune
