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

}  // namespace fftune
