#pragma once

#include "fftune/fftune.hpp"
#include "runtime/launch/arguments.hpp"
#include "runtime/model/executor.hpp"

namespace fftune {

// A plan run as users run it: through libfftune's public interface. It is the table's, never one made on
// demand.
class PublicPlan final : public Executor {
 public:
  PublicPlan(const Table& table, const Workload& workload, const fftune_options& options = {})
      : plan_(Plan::named(table, to_line(workload), never_on_demand(options))),
        workspace_bytes_(plan_.workspace_size()),
        operands_(operands_of_call(workload)) {}

  const Plan& plan() const { return plan_; }
  size_t workspace_bytes() const override { return workspace_bytes_; }
  void enqueue(const Buffers& buffers, CUstream_st* stream) const override {
    std::array<void*, kMaxOperands> pointers{};
    for (size_t o = 0; o < operands_.size(); ++o) pointers[o] = buffers[operands_[o].slot];
    Error::check(fftune_execute_with(plan_.get(), pointers.data(), operands_.size(), buffers.workspace,
                                     workspace_bytes_, stream));
  }

 private:
  static fftune_options never_on_demand(fftune_options options) {
    options.on_demand = -1;
    return options;
  }

  Plan plan_;
  size_t workspace_bytes_;
  std::vector<Operand> operands_;  // of which only the slots are used
};

}  // namespace fftune
