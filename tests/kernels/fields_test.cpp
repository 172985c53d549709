// Filters that mix fields, against closed forms.
#include <gmock/gmock.h>

#include <numbers>
#include <numeric>

#include "kernels/runner.hpp"
#include "support/fftw_oracle.hpp"
#include "support/gpu.hpp"

namespace fftune {
namespace {

using Triple = std::array<double, 3>;

// The demagnetising tensor between two cells is a second difference, on each axis, of these two functions
// (Newell, Williams and Dunlop, J. Geophys. Res. 98, 1993). A term vanishes where its divisor does.
double ratio(double above, double below) { return below == 0 ? 0 : above / below; }

double diagonal(double x, double y, double z) {
  const double r = std::hypot(x, y, z);
  return y / 2 * (z * z - x * x) * std::asinh(ratio(y, std::hypot(x, z))) +
         z / 2 * (y * y - x * x) * std::asinh(ratio(z, std::hypot(x, y))) -
         x * y * z * std::atan(ratio(y * z, x * r)) + (2 * x * x - y * y - z * z) * r / 6;
}

double off_diagonal(double x, double y, double z) {
  const double r = std::hypot(x, y, z);
  return x * y * z * std::asinh(ratio(z, std::hypot(x, y))) +
         y / 6 * (3 * z * z - y * y) * std::asinh(ratio(x, std::hypot(y, z))) +
         x / 6 * (3 * z * z - x * x) * std::asinh(ratio(y, std::hypot(x, z))) -
         z * z * z / 6 * std::atan(ratio(x * y, z * r)) - z * y * y / 2 * std::atan(ratio(x * z, y * r)) -
         z * x * x / 2 * std::atan(ratio(y * z, x * r)) - x * y * r / 3;
}

double tensor(int row, int column, const Triple& cells_apart, const Triple& cell) {
  double sum = 0;
  for (int corner = 0; corner < 27; ++corner) {
    Triple at{};
    double weight = 1;
    for (int axis = 0, rest = corner; axis < 3; ++axis, rest /= 3) {
      at[axis] = (cells_apart[axis] + rest % 3 - 1) * cell[axis];
      weight *= rest % 3 == 1 ? 2 : -1;
    }
    sum += weight * (row == column ? diagonal(at[row], at[(row + 1) % 3], at[(row + 2) % 3])
                                   : off_diagonal(at[row], at[column], at[3 - row - column]));
  }
  return sum / (4 * std::numbers::pi * cell[0] * cell[1] * cell[2]);
}

Triple signed_indices(int64_t i, const std::array<int64_t, 3>& grid, int64_t row) {
  const std::array at{i / row / grid[1], i / row % grid[1], i % row};
  Triple indices{};
  for (int axis = 0; axis < 3; ++axis)
    indices[axis] = static_cast<double>(2 * at[axis] >= grid[axis] ? at[axis] - grid[axis] : at[axis]);
  return indices;
}

Scalars run_fused(Where where, const Workload& workload, const Scalars& input, const Scalars& table = {}) {
  Runner runner(where);
  const Program program = runner.build(workload, runner.favourite(workload, "two-pass"));
  return runner.run(workload, program, input, input.size(), 1.0 / static_cast<double>(workload.points()),
                    table);
}

class Fields : public testing::TestWithParam<Where> {
  void SetUp() override {
    if (GetParam() == Where::gpu) FFTUNE_REQUIRE_GPU();
  }
};

// The cells are no cubes, so no symmetry of the grid gives the answer away.
TEST_P(Fields, AUniformlyMagnetisedCubeHasDemagnetisingFactorsOfAThird) {
  constexpr std::array<int64_t, 3> kGrid{6, 8, 12};
  constexpr int64_t kPoints = kGrid[0] * kGrid[1] * kGrid[2], kCells = kPoints / 8;
  Scalars kernel, table, magnetisation;
  for (int pair = 0; pair < 9; ++pair) {
    for (int64_t i = 0; i < kPoints; ++i)
      kernel.push_back(tensor(pair / 3, pair % 3, signed_indices(i, kGrid, kGrid[2]), {4, 3, 2}));
  }
  table = transform_with_fftw(parse_workload("r2c-f64-6x8x12-b9"), kernel);
  const Triple along{0.48, -0.6, 0.64};
  for (const double component : along) magnetisation.insert(magnetisation.end(), kCells, component);

  const Workload demag =
      parse_workload(R"({"workload": "filter-f64-6x8x12-from3x4x6-fields3",
    "middle": "Complex m[3] = {value[0], value[1], value[2]}; for (int a = 0; a < 3; ++a) )"
                     R"(value[a] = -(N[3 * a] * m[0] + N[3 * a + 1] * m[1] + N[3 * a + 2] * m[2]);",
    "operands": [{"name": "N", "type": "c128", "components": 9}]})");
  const Scalars field = run_fused(GetParam(), demag, magnetisation, table);
  for (int axis = 0; axis < 3; ++axis) {
    const auto first = field.begin() + axis * kCells;
    EXPECT_NEAR(std::accumulate(first, first + kCells, 0.0) / kCells, -along[axis] / 3, 1e-12);
  }
}

TEST_P(Fields, AProjectedVelocityHasNoDivergenceAndKeepsItsCurl) {
  constexpr std::array<int64_t, 3> kGrid{5, 9, 15};
  constexpr int64_t kRow = 8, kModes = kGrid[0] * kGrid[1] * kRow;
  const Workload projection =
      parse_workload(R"({"workload": "filter-f64-5x9x15-fields3", "middle":
    "Complex p = (kz * value[0] + ky * value[1] + kx * value[2]) / max(kx * kx + ky * ky + kz * kz, 1); )"
                     R"(value[0] -= kz * p; value[1] -= ky * p; value[2] -= kx * p;"})");
  const Scalars velocity = noise_for(projection, 1);
  const Workload forward = parse_workload("r2c-f64-5x9x15-b3");
  const Scalars before = transform_with_fftw(forward, velocity);
  const Scalars after = transform_with_fftw(forward, run_fused(GetParam(), projection, velocity));
  for (int64_t part = 0; part < 2 * kModes; ++part) {
    const Triple k = signed_indices(part / 2, kGrid, kRow);
    const auto lost = [&](int a) { return before[2 * kModes * a + part] - after[2 * kModes * a + part]; };
    double divergence = 0;
    for (int a = 0; a < 3; ++a) {
      divergence += k[a] * after[2 * kModes * a + part];
      ASSERT_NEAR(k[a] * lost((a + 1) % 3), k[(a + 1) % 3] * lost(a), 1e-12);
    }
    ASSERT_NEAR(divergence, 0, 1e-12);
  }
}

INSTANTIATE_TEST_SUITE_P(Host, Fields, testing::Values(Where::host));
INSTANTIATE_TEST_SUITE_P(Gpu, Fields, testing::Values(Where::gpu));

}  // namespace
}  // namespace fftune
