#include "probe/timing/subjects.hpp"

#include "probe/gpu_kernels.hpp"
#include "runtime/fallback/cufft_plan.hpp"

namespace fftune {
namespace {

class OnCopyOfInput final : public Executor {
 public:
  OnCopyOfInput(std::shared_ptr<const Executor> inner, size_t bytes)
      : inner_(std::move(inner)), bytes_(bytes) {}

  size_t workspace_bytes() const override {
    return bytes_ + 2 * kWorkspaceAlignment + inner_->workspace_bytes();
  }

  void enqueue(const Buffers& buffers, CUstream_st* stream) const override {
    char* copy = align_workspace(buffers.workspace);
    enqueue_copy(copy, buffers.in, bytes_, stream);
    inner_->enqueue({copy, buffers.out, align_workspace(copy + bytes_)}, stream);
  }

 private:
  std::shared_ptr<const Executor> inner_;
  size_t bytes_;
};

class Copy final : public Executor {
 public:
  explicit Copy(size_t bytes) : bytes_(bytes) {}
  size_t workspace_bytes() const override { return 0; }
  void enqueue(const Buffers& buffers, CUstream_st* stream) const override {
    enqueue_copy(buffers.out, buffers.in, bytes_, stream);
  }

 private:
  size_t bytes_;
};

}  // namespace

RivalSubjects::RivalSubjects(const Workload& workload, std::shared_ptr<const Executor> plan)
    : bare{std::move(plan), workload.inplace || workload.kind == Kind::c2r} {
  baseline = bare;
  if (bare.overwrites && !workload.inplace) {
    baseline = {std::make_shared<OnCopyOfInput>(bare.executor, workload.bytes(workload.input()))};
  }
}

RivalSubjects cufft_subjects(const Workload& workload) {
  return {workload, std::make_shared<CufftPlan>(workload)};
}

Subject copy_subject(const Workload& workload) {
  return {std::make_shared<Copy>(workload.bytes(workload.signal()))};
}

}  // namespace fftune
