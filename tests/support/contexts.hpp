#pragma once

#include "runtime/support/cuda.hpp"

namespace fftune {

// For contexts other than a device's primary one.
struct Contexts {
  SharedLibrary library{{"libcuda.so.1"}, FFTUNE_ERROR_CUDA};
  // cuCtxCreate has another signature in each major version of CUDA.
  CUresult (*create)(CUcontext*, unsigned, CUdevice) = library.function<decltype(create)>("cuCtxCreate_v2");
  FFTUNE_IMPORT(cuCtxDestroy);
};

}  // namespace fftune
