#pragma once

#include <memory>
#include <string>

#include "runtime/launch/arguments.hpp"
#include "runtime/model/executor.hpp"
#include "runtime/on_demand/choice.hpp"
#include "runtime/support/cuda.hpp"

namespace fftune {

// What stands behind an fftune_plan: the best executor for the current device, and the checks on each call.
class DevicePlan {
 public:
  // A null table stands for the default ones.
  DevicePlan(const Entries* table, const Workload& workload, const fftune_options& options);
  DevicePlan(const DevicePlan&) = delete;
  DevicePlan& operator=(const DevicePlan&) = delete;
  ~DevicePlan();

  void execute(const Buffers& buffers, size_t workspace_bytes, cudaStream_t stream) const;

  const Workload& workload() const { return workload_; }
  const std::vector<Operand>& operands() const { return operands_; }
  size_t workspace_bytes() const { return executor_ ? executor_->workspace_bytes() : 0; }
  const Choice& choice() const { return choice_; }
  const std::string& description() const { return description_; }

 private:
  void load(const Entries* table, const fftune_options& options);
  void release();
  void require_context() const;
  void require_device_memory(const void* pointer, std::string_view name, cudaStream_t stream) const;

  Workload workload_;
  std::vector<Operand> operands_;  // as a call gives them
  CurrentDevice device_;
  std::optional<ContextWitness> witness_;  // none until something is loaded
  std::unique_ptr<Executor> executor_;     // null where the fallback was skipped
  Choice choice_;
  std::string description_;
};

}  // namespace fftune
