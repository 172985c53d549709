#pragma once

#include "runtime/support/cuda.hpp"

namespace fftune {

// The one stream on which a process checks and times. Once kernels have run on a second, an H100 can take
// 0.18 us longer over every kernel in a graph, which counts against the subject with more kernels.
inline cudaStream_t work_stream() {
  static const Stream stream = make_stream();
  return stream.get();
}

}  // namespace fftune
