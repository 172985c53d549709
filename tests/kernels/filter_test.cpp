// Filters against their definition, which needs no FFT.
#include <gtest/gtest.h>

#include <complex>
#include <numbers>

#include "kernels/dice.hpp"
#include "probe/checks/validation.hpp"

namespace fftune {
namespace {

using Number = std::complex<double>;
using Point = std::array<int64_t, 3>;

std::vector<Point> points_of(const Point& extents) {
  std::vector<Point> points;
  for (int64_t i = 0; i < extents[0] * extents[1] * extents[2]; ++i)
    points.push_back({i / extents[2] / extents[1], i / extents[2] % extents[1], i % extents[2]});
  return points;
}

// The inverse transform of the factors, summed term by term. A half spectrum's mirrored columns count twice.
std::map<Point, Number> response_of(const Workload& filter, const Scalars& factors) {
  const Point grid{filter.nz, filter.ny, filter.nx};
  const std::vector<Point> modes = points_of({filter.nz, filter.ny, filter.nf()});
  std::map<Point, Number> response;
  for (const Point& at : points_of(grid)) {
    for (size_t m = 0; m < modes.size(); ++m) {
      double turns = 0;
      for (size_t a = 0; a < 3; ++a)
        turns += static_cast<double>(at[a] * modes[m][a] % grid[a]) / static_cast<double>(grid[a]);
      const Number factor = filter.real_factors ? factors[m] : Number(factors[2 * m], factors[2 * m + 1]);
      const Number term = factor * std::polar(1.0, 2 * std::numbers::pi * turns);
      response[at] += filter.real() ? term.real() * (2 * modes[m][2] % filter.nx == 0 ? 1 : 2) : term;
    }
  }
  return response;
}

Scalars convolved(const Workload& filter, const Scalars& input, const Scalars& factors) {
  const std::map<Point, Number> response = response_of(filter, factors);
  const Point grid{filter.nz, filter.ny, filter.nx};
  const std::vector<Point> data = points_of(filter.data_extents());
  Scalars output;
  for (size_t first = 0; first < data.size() * filter.batch; first += data.size()) {
    for (const Point& to : data) {
      Number sum;
      for (size_t i = 0; i < data.size(); ++i) {
        Point apart{};
        for (size_t a = 0; a < 3; ++a) apart[a] = (to[a] - data[i][a] + grid[a]) % grid[a];
        sum +=
            response.at(apart) *
            (filter.real() ? input[first + i] : Number(input[2 * (first + i)], input[2 * (first + i) + 1]));
      }
      output.push_back(sum.real());
      if (!filter.real()) output.push_back(sum.imag());
    }
  }
  return output;
}

// The next case that is small enough to sum.
Case small_filter(Dice& dice, const DeviceLimits& limits) {
  while (true) {
    if (Case found = dice.roll(limits); found.workload.points() <= 500) return found;
  }
}

TEST(Filter, IsADirectConvolution) {
  Runner runner(Where::host);
  for (int seed = 0; seed < 9; ++seed) {
    Dice dice(Sort::filter, seed % 3 + 5 * seed);
    auto [filter, recipe] = small_filter(dice, runner.limits());
    const Scalars input = noise_for(filter, seed);
    const Scalars factors = factors_for(filter, seed);
    EXPECT_LE(distance(filter, runner.transform(filter, runner.build(filter, recipe), input, factors),
                       convolved(filter, input, factors)),
              tolerance_for(filter).l2)
        << to_string(filter) << ": " << to_string(recipe);
  }
}

TEST(Filter, TurnsInACopyAfterALargePrime) {
  Runner runner(Where::host);
  const Workload filter = parse_workload("filter-f32-53-b3");
  const Scalars input = noise_for(filter, 1);
  const Scalars factors = factors_for(filter, 2);
  const Program program =
      runner.build(filter, parse_recipe("one-pass | copy,x53:13:4,copy tile=2 threads=32 preload"));
  EXPECT_LE(
      distance(filter, runner.transform(filter, program, input, factors), convolved(filter, input, factors)),
      tolerance_for(filter).l2);
}

TEST(Filter, PaddingEqualsExplicitZeros) {
  Runner runner(Where::host);
  const Workload padded = parse_workload("filter-f64-10x12x9-from5x7x4");
  const Workload whole = parse_workload("filter-f64-10x12x9");
  const std::vector<Point> data = points_of(padded.data_extents());
  const auto in_grid = [&](const Point& at) { return (at[0] * whole.ny + at[1]) * whole.nx + at[2]; };
  const Scalars input = noise_for(padded, 1);
  const Scalars factors = factors_for(padded, 2);
  Scalars zeros(whole.points());
  for (size_t i = 0; i < data.size(); ++i) zeros[in_grid(data[i])] = input[i];
  const Scalars everywhere =
      runner.transform(whole, runner.build(whole, runner.favourite(whole, "two-pass")), zeros, factors);
  Scalars cropped;
  for (const Point& at : data) cropped.push_back(everywhere[in_grid(at)]);
  for (const char* family : {"one-pass", "two-pass", "per-axis"}) {
    const Program program = runner.build(padded, runner.favourite(padded, family));
    EXPECT_LE(distance(padded, runner.transform(padded, program, input, factors), cropped), 1e-15) << family;
  }
}

}  // namespace
}  // namespace fftune
