#include <iostream>

#include "tuner/commands/command_line.hpp"
#include "tuner/commands/plans/plans.hpp"

namespace fftune {

void add_plans_command(CommandLine& line) {
  static bool clear = false;
  line.add("plans", "List the plans that this machine would use, and from where", "--clear",
           [] {
             clear ? run_clear_plans(std::cerr) : run_plans(std::cout, std::cerr);
             return 0;
           })
      .add_flag("--clear", clear, "Remove the plans that were made on demand; tuned ones stay");
}

}  // namespace fftune
