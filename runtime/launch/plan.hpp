#pragma once

#include <memory>
#include <string>

#include "runtime/model/executor.hpp"
#include "runtime/support/cuda.hpp"
#include "runtime/table/table.hpp"

namespace fftune {

// What stands behind an fftune_plan: the best executor for the current device, and the checks on each call.
class DevicePlan {
 public:
  DevicePlan(const Entries& entries, const Workload& workload, const fftune_options& options);

  void execute(const Buffers& buffers, size_t workspace_bytes, cudaStream_t stream) const;

  size_t workspace_bytes() const { return executor_->workspace_bytes(); }
  fftune_source source() const { return source_; }
  bool is_miss() const { return miss_; }
  const std::string& description() const { return description_; }

 private:
  void require_context() const;
  void require_device_memory(const void* pointer, const char* name, cudaStream_t stream) const;

  Workload workload_;
  CurrentDevice device_;
  std::unique_ptr<Executor> executor_;
  fftune_source source_ = FFTUNE_SOURCE_CUFFT;
  bool miss_ = true;
  std::string description_;
};

// Throws unless the options are in range for the precision.
void check_options(const fftune_options& options, Precision precision);

// Throws unless the pointers are set, aligned to a scalar and disjoint, and the workspace is long enough.
void check_buffers(const Workload& workload, const Buffers& buffers, size_t workspace_given,
                   size_t workspace_needed);

}  // namespace fftune
