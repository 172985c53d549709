// From recipes to programs, on all cores. The caller says how a kernel is compiled.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernels/draft.hpp"

namespace fftune {

struct Refusal {
  enum class By : int { generator, compiler, machine };  // the last is no fault of the recipe's

  By by = By::generator;
  std::string reason;
};

struct Code {
  Blob blob;
  Refusal refusal;  // where there is no blob
};

struct Built {
  std::optional<Program> program;
  Refusal refusal;  // where there is no program
};

using Compile = std::function<Code(const std::string& kernel)>;
using Codes = std::map<std::string, Code>;  // by source

// Builds draft(i) for each i below `count`; a Failure that it throws is a refusal. Each kernel that `codes`
// lacks is compiled once and added. With no `compile`, a draft that needs such a kernel gives nothing, and no
// reason.
std::vector<Built> build_all(size_t count, const std::function<Draft(size_t)>& draft, const Compile& compile,
                             Codes& codes);

}  // namespace fftune
