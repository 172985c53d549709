#include "probe/timing/graph.hpp"

namespace fftune {

Graph::Graph(cudaStream_t stream, const std::function<void()>& enqueue) {
  // The strictest mode: an allocation or a synchronisation during the capture is an error.
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "capture a graph");
  std::exception_ptr failure;
  try {
    enqueue();
  } catch (...) {
    failure = std::current_exception();
  }
  cudaGraph_t captured = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream, &captured);
  const Owned<cudaGraph_t, cudaGraphDestroy> graph(captured);
  if (failure) std::rethrow_exception(failure);
  check(status, "capture a graph");

  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, captured, 0), "instantiate a graph");
  executable_.reset(executable);
  check(cudaGraphUpload(executable, stream), "upload a graph");
}

}  // namespace fftune
