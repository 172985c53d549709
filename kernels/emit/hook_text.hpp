// The user's code as functions, and the statements that call them. The code itself is never parsed here.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernels/emit/addressing/index.hpp"
#include "kernels/families/hook_site.hpp"
#include "runtime/model/program.hpp"

namespace fftune {

// One list gives a kernel's signature and its launch's arguments.
struct Parameter {
  std::string type, name;
  Argument argument;
};
using Parameters = std::vector<Parameter>;

// For all operands that the hooks declare, and the statements that give those parameters their types.
Parameters operand_parameters(const Workload& workload);
std::string operand_variables(const Workload& workload);
// Of the pointer or the scalar among those variables.
std::string name_of(const Operand& operand);

// `kernel`, between the declarations of these hooks and their definitions. So the user's macros and line
// numbers reach nothing of ours.
std::string with_hook_functions(const std::vector<const HookSite*>& sites, const std::string& kernel);

// Where a hook runs.
struct HookPoint {
  Condition wanted;
  Index item, field;
  std::array<Index, 3> index;  // along z, y and x of the whole grid, from 0
  // Of an operand's value, or of its first component.
  std::function<Index(const Operand&)> offset;
};

// A statement that runs the hook on the variable `value`, and stores what it assigns. Its pointers are
// declared in `indices`, and its loads in `loads`, which must come before it.
std::string call_hook(const HookSite& site, const HookPoint& point, const std::string& value,
                      Declarations& indices, Declarations& loads);

// Of that variable, or of its elements if there are fields.
inline std::string value_type(const HookSite& site) { return site.is_real() ? "Real" : "hook::Complex"; }

}  // namespace fftune
