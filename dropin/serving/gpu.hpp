// All that the drop-in asks of the runtime and of CUDA.
#pragma once

#include <memory>
#include <string>

#include "dropin/ledger.hpp"
#include "runtime/model/executor.hpp"
#include "runtime/table/table.hpp"

namespace fftune {

struct Offer {
  // Null where cuFFT is to run. It refuses what it cannot take with FFTUNE_ERROR_ARGUMENT, having done
  // nothing.
  std::shared_ptr<const Executor> plan;
  Handling handling;
};

// Each of these may be called while a graph is being captured, and throws a Failure.
class Gpu {
 public:
  virtual ~Gpu() = default;

  // Tells the current context from any other that the process has had.
  virtual uint64_t context() = 0;
  virtual bool capturing(CUstream_st* stream) = 0;
  // For the current context. Only a plan that was made before serves while capturing.
  virtual Offer offer(const Workload& workload, bool capturing) = 0;
  virtual std::shared_ptr<void> allocate(size_t bytes) = 0;
  // To the GPU or the host, after the stream's work. Waits.
  virtual void copy(void* to, const void* from, size_t bytes, CUstream_st* stream) = 0;
};

// Keeps the plans that it offers, since programs make a plan again and again, and graphs outlive their plans.
std::unique_ptr<Gpu> make_cuda_gpu();

// Why the entry should not replace a direct call of cuFFT, or nothing if it should.
std::string why_cufft_stays(const Entry& entry, const Workload& workload);

}  // namespace fftune
