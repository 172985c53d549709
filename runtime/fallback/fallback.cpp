#include "runtime/fallback/fallback.hpp"

#include "runtime/fallback/fallback_kernels.hpp"
#include "runtime/support/cuda.hpp"

namespace fftune {

Fallback::Fallback(const Workload& workload, double scale)
    : workload_(workload), scale_(scale), plan_(workload) {
  load_fallback_kernels(workload.precision);
}

size_t Fallback::staging_bytes(const Rows& rows) const {
  return round_up(static_cast<int64_t>(workload_.bytes(rows)), kWorkspaceAlignment);
}

// Alignment is known only at the call, so there is always room to stage both buffers.
size_t Fallback::workspace_bytes() const {
  return staging_bytes(workload_.input()) + (workload_.inplace ? 0 : staging_bytes(workload_.output())) +
         plan_.workspace_bytes();
}

void Fallback::enqueue(const Buffers& buffers, cudaStream_t stream) const {
  const auto misaligned = [&](const void* pointer) {
    return reinterpret_cast<uintptr_t>(pointer) % (size_t{2} * scalar_bytes(workload_.precision)) != 0;
  };
  const auto copy = [&](void* to, const void* from, const Rows& rows) {
    if (to == from) return;
    check(cudaMemcpyAsync(to, from, workload_.bytes(rows), cudaMemcpyDeviceToDevice, stream),
          "copy for cuFFT");
  };
  const bool c2r = workload_.kind == Kind::c2r;
  char* staged_in = align_workspace(buffers.workspace);
  char* staged_out = workload_.inplace ? staged_in : staged_in + staging_bytes(workload_.input());
  void* in =
      misaligned(buffers.in) || (c2r && !workload_.inplace) ? staged_in : const_cast<void*>(buffers.in);
  void* out = misaligned(buffers.out) ? staged_out : buffers.out;

  copy(in, buffers.in, workload_.input());
  if (c2r) project_hermitian(workload_, in, stream);
  plan_.enqueue({in, out, staged_out + staging_bytes(workload_.output())}, stream);
  if (scale_ == 1) {
    copy(buffers.out, out, workload_.output());
  } else {
    scale_output(workload_, out, buffers.out, scale_, stream);
  }
}

}  // namespace fftune
