#include "probe/timing/subjects.hpp"

#include "probe/checks/stimuli.hpp"
#include "probe/gpu_kernels.hpp"
#include "probe/pointwise.hpp"
#include "runtime/fallback/fallback.hpp"

namespace fftune {

RivalSubjects::RivalSubjects(const Workload& workload, const std::shared_ptr<const Executor>& plan)
    : baseline{plan, workload.inplace}, bare{plan, workload.inplace} {
  if (workload.kind != Kind::c2r || workload.inplace || workload.truncated() || workload.adjoint ||
      workload.code.has(Moment::before))
    return;
  bare.overwrites = true;
  if (workload.padded()) {
    baseline = bare;
    return;
  }
  const Operand input = workload.operands()[kInput];
  const std::shared_ptr<Parts> parts = gpu_parts(workload.precision);
  const auto on_a_copy = [=](const Buffers& buffers, CUstream_st* stream) {
    char* copy = align_workspace(buffers.workspace);
    if (input.rows.scalars() * parts->scalar_size < input.bytes) {  // nobody would copy the gaps
      parts->copy_rows(buffers.in, input.rows, copy, input.rows, 1, stream);
    } else {
      enqueue_copy(copy, buffers.in, input.bytes, stream);
    }
    plan->enqueue({copy, buffers.out, align_workspace(copy + input.bytes), buffers.further}, stream);
  };
  baseline.executor =
      make_executor(input.bytes + 2 * kWorkspaceAlignment + plan->workspace_bytes(), on_a_copy);
}

RivalSubjects cufft_subjects(const Workload& workload, bool patient) {
  return {workload, make_unfused(workload, usual_scale(workload), Terms::bare,
                                 gpu_parts(workload.precision, patient), compile_pointwise(workload))};
}

Subject copy_subject(const Workload& workload) {
  const std::vector<Operand> dense = without_strides(workload).operands();
  if (workload.windowed() && dense[kInput].bytes != dense[kOutput].bytes) {
    return {make_executor(0, [dense](const Buffers& buffers, CUstream_st* stream) {
      enqueue_read_and_write(buffers.out, dense[kOutput].bytes, buffers.in, dense[kInput].bytes, stream);
    })};
  }
  const size_t bytes = std::min(dense[kInput].bytes, dense[kOutput].bytes);
  return {make_executor(0, [bytes](const Buffers& buffers, CUstream_st* stream) {
    enqueue_copy(buffers.out, buffers.in, bytes, stream);
  })};
}

}  // namespace fftune
