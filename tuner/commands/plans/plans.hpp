#pragma once

#include <iosfwd>

namespace fftune {

// For each GPU model here and each workload that has an entry, what would run and the table that it comes
// from. With no GPU, it does so for each model that has entries.
void run_plans(std::ostream& out, std::ostream& log);
void run_clear_plans(std::ostream& log);

}  // namespace fftune
