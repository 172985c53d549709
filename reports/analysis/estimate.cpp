#include "reports/analysis/estimate.hpp"

#include <cmath>

namespace fftune::reports {
namespace {

constexpr double kNormalQuantile = 1.96;

// For normal noise, sigma is 1.4826 median absolute deviations, and a median is 1.2533 times as uncertain as
// a mean. The standard deviation itself would be ruled by the rare sample that an interrupt has hit.
double standard_error_of_median(std::vector<double> values) {
  if (values.empty()) return 0;
  const double centre = median(values);
  for (double& value : values) value = std::abs(value - centre);
  return 1.4826 * 1.2533 * median(values) / std::sqrt(values.size());
}

}  // namespace

double Estimate::low() const { return value * std::exp(-kNormalQuantile * noise); }
double Estimate::high() const { return value * std::exp(kNormalQuantile * noise); }

Figure time_of(const Samples& samples) {
  const double time = samples.median_us();
  if (!std::isfinite(time) || time <= 0) return std::nullopt;
  return Estimate{
      time,
      std::hypot(standard_error_of_median(samples.calls), standard_error_of_median(samples.overhead)) / time};
}

Figure ratio(const Figure& numerator, const Figure& denominator) {
  if (!numerator || !denominator) return std::nullopt;
  return Estimate{numerator->value / denominator->value, std::hypot(numerator->noise, denominator->noise)};
}

Figure geometric_mean(std::span<const Estimate> terms) {
  if (terms.empty()) return std::nullopt;
  double logarithms = 0;
  double variance = 0;
  for (const Estimate& term : terms) {
    logarithms += std::log(term.value);
    variance += term.noise * term.noise;
  }
  const auto count = static_cast<double>(terms.size());
  return Estimate{std::exp(logarithms / count), std::sqrt(variance) / count};
}

}  // namespace fftune::reports
