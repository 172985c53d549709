#pragma once

#include <vector>

#include "runtime/model/workload.hpp"

namespace fftune {

// One hook of a workload, with the operands that it names.
struct HookSite {
  Workload workload;
  Moment moment;
  std::vector<Operand> operands;
  double bytes = 0;   // that it moves for each point, where an array of the whole batch counts once
  int registers = 0;  // that those of them which vary from point to point take

  HookSite(const Workload& workload, Moment moment);

  // Whether the code sees `value` as Real.
  bool is_real() const { return workload.is_spectral(moment) ? workload.real_modes() : workload.real(); }
  // Whether it lies along z, y and x as the array that the hook stands for would.
  bool is_dense(const Operand& operand) const;
  // That, and no other point of the call shares a value with it.
  bool is_read_once(const Operand& operand) const;
};

}  // namespace fftune
