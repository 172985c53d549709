#pragma once

#include "runtime/model/program.hpp"

namespace fftune {

// A transform that is ready to run. It trusts its arguments, and may be used from many threads at once.
class Executor {
 public:
  virtual ~Executor() = default;
  virtual size_t workspace_bytes() const = 0;
  virtual void enqueue(const Buffers& buffers, CUstream_st* stream) const = 0;
};

// Complex factors count as input, but never need more than the alignment of one value.
inline size_t variant_for(const Program& program, const Workload& workload, const Buffers& buffers) {
  const uintptr_t value_bytes = (workload.real_factors ? 1U : 2U) * scalar_bytes(workload.precision);
  const uintptr_t stray =
      workload.is_filter() ? reinterpret_cast<uintptr_t>(buffers.factors) % value_bytes : 0;
  return program.variant_for(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(buffers.in) | stray),
                             buffers.out);
}

}  // namespace fftune
