#pragma once

#include <deque>
#include <string>

#include "runtime/model/executor.hpp"

namespace fftune {

// Loads cuFFT on first use. Where that copy is a stand-in that exports `void* fftune_real_cufft(void)`, the
// library of that dlopen handle is used instead.
std::string cufft_version();

// cuFFT serves a large prime factor with three transforms of at least twice the length.
bool cufft_convolves(const Workload& workload);

// One direct cuFFT plan, on cuFFT's own terms: it serves one thread at a time, pointers need complex
// alignment, and c2r overwrites its input, which must be Hermitian. Equal pointers make a call on dense
// arrays in place, where a real row is as long as its spectrum. The workload has no middle.
class CufftPlan final : public Executor {
 public:
  // `patient` lets cuFFT link kernels at run time, which is slow to plan.
  explicit CufftPlan(const Workload& workload, bool patient = false);

  size_t workspace_bytes() const override { return work_bytes_ + kWorkspaceAlignment; }
  void enqueue(const Buffers& buffers, CUstream_st* stream) const override;

 private:
  struct Handle {
    Handle();
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle();
    int id = 0;
    // These are state of the cuFFT plan. As in a program of cuFFT's own, only a change costs a call.
    CUstream_st* stream = nullptr;
    char* work_area = nullptr;
  };

  mutable std::deque<Handle> handles_;  // the first for calls out of place, and the last for those in place
  bool inverse_;
  size_t work_bytes_ = 0;
};

}  // namespace fftune
