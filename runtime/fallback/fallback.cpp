#include "runtime/fallback/fallback.hpp"

#include <utility>

#include "runtime/fallback/fallback_kernels.hpp"
#include "runtime/support/cuda.hpp"

namespace fftune {

Fallback::Fallback(const Workload& workload, double scale)
    : workload_(workload), scale_(scale), plan_(workload) {
  load_fallback_kernels(workload.precision);
}

// The spectrum is the larger side, and has the size of a signal that is padded to be transformed in place.
size_t Fallback::staging_bytes() const {
  return round_up(static_cast<int64_t>(workload_.bytes(workload_.spectrum())), kWorkspaceAlignment);
}

// Alignment is known only at the call, so there is always room to stage.
size_t Fallback::workspace_bytes() const { return staging_bytes() + plan_.workspace_bytes(); }

void Fallback::enqueue(const Buffers& buffers, cudaStream_t stream) const {
  const auto misaligned = [&](const void* pointer) {
    return reinterpret_cast<uintptr_t>(pointer) % (size_t{2} * scalar_bytes(workload_.precision)) != 0;
  };
  const bool c2r = workload_.kind == Kind::c2r;
  char* staging = align_workspace(buffers.workspace);
  void* in = misaligned(buffers.in) || (c2r && !workload_.inplace) ? staging : const_cast<void*>(buffers.in);
  void* out = misaligned(buffers.out) ? staging : buffers.out;
  Workload seen = workload_;  // by cuFFT, which works in place where both sides are staged
  seen.inplace = in == out;

  double scale = scale_;
  if (c2r && in == staging) {
    stage_spectrum(workload_, buffers.in, in, std::exchange(scale, 1), stream);
  } else if (c2r) {
    project_hermitian(workload_, in, stream);
  } else {
    copy_rows(workload_.precision, buffers.in, workload_.input(), in, seen.input().pitch, 1, stream);
  }
  {
    const std::scoped_lock lock(mutex_);
    plan_.enqueue({in, out, staging + staging_bytes()}, stream);
  }
  copy_rows(workload_.precision, out, seen.output(), buffers.out, workload_.output().pitch, scale, stream);
}

}  // namespace fftune
