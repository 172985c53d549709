// Positive quantities that know their sampling noise.
#pragma once

#include <optional>
#include <span>

#include "plans_db/records.hpp"

namespace fftune::reports {

struct Estimate {
  double value = 1;
  double noise = 0;  // the standard error of its logarithm

  // The 95% confidence interval.
  double low() const;
  double high() const;
};

using Figure = std::optional<Estimate>;

// Microseconds per call; nothing if there are no samples or the overhead swallows them.
Figure time_of(const Samples& samples);
Figure ratio(const Figure& numerator, const Figure& denominator);
// Takes the noise of the terms to be independent.
Figure geometric_mean(std::span<const Estimate> terms);

}  // namespace fftune::reports
