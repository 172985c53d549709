#pragma once

#include <functional>

#include "runtime/support/cuda.hpp"

namespace fftune {

// Work captured from a stream, ready to be replayed.
class Graph {
 public:
  Graph(cudaStream_t stream, const std::function<void()>& enqueue);
  void launch(cudaStream_t stream) const {
    check(cudaGraphLaunch(executable_.get(), stream), "launch a graph");
  }

 private:
  Owned<cudaGraphExec_t, cudaGraphExecDestroy> executable_;
};

}  // namespace fftune
