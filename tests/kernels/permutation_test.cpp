#include "kernels/families/permutation.hpp"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "kernels/emit/kernel.hpp"
#include "kernels/runner.hpp"
#include "support/gpu.hpp"
#include "support/messages.hpp"

namespace fftune {
namespace {

// Rounds as the kernel does, so that the host and the GPU are both held to the same bytes.
Scalars permuted(const Scalars& input, const std::vector<int64_t>& extents, const std::vector<int>& order,
                 int parts, Precision precision, double scale) {
  Scalars output(input.size());
  std::vector<int64_t> index(extents.size());
  for (int64_t from = 0; from < std::ssize(input) / parts; ++from) {
    int64_t to = from;
    for (size_t a = extents.size(); a-- > 0; to /= extents[a]) index[a] = to % extents[a];
    for (const int axis : order) to = to * extents[axis] + index[axis];
    for (int part = 0; part < parts; ++part) {
      const double value = scale * input[from * parts + part];
      output[to * parts + part] = precision == Precision::f32 ? static_cast<float>(value) : value;
    }
  }
  return output;
}

void expect_exact_permutations(Where where) {
  constexpr double kScale = -0.75;
  Runner runner(where);
  std::mt19937 bits(1);
  for (size_t trial = 0; trial < 2 * kMaxPermutationRank; ++trial) {
    std::vector<int64_t> extents(trial / 2 + 1);
    const auto longest = static_cast<int64_t>(std::pow(3e5, 1 / static_cast<double>(extents.size() + 1))) + 1;
    for (int64_t& extent : extents) extent = 1 + static_cast<int64_t>(bits()) % longest;
    std::vector<int> order(extents.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, bits);
    const bool real = trial % 2 == 0;
    const int64_t count = std::accumulate(extents.begin(), extents.end(), int64_t{1}, std::multiplies{});
    const Workload item{
        real ? Kind::r2c : Kind::c2c, trial % 4 < 2 ? Precision::f32 : Precision::f64, 1, 1, count, 3};

    Pass pass = permutation(extents, order, {{Role::input}, real}, {{Role::output}, real});
    pass.precision = item.precision;
    pass.scaled = true;
    const auto ranked = ranked_candidates(pass, item.batch, runner.limits(), 4);
    const Schedule schedule = ranked.at(bits() % ranked.size()).schedule;
    const Program program = runner.compiled(emit_kernel(pass, schedule, runner.limits(), true));
    const Scalars input = noise_for(item, trial);
    EXPECT_TRUE(runner.run(item, program, input, input.size(), kScale) ==
                permuted(input, extents, order, real ? 1 : 2, item.precision, kScale))
        << fmt::format("{} to {} by {}", extents, order, to_string(schedule));
  }
}

TEST(Permutation, IsExactAtEveryRank) { expect_exact_permutations(Where::host); }

TEST(GpuPermutation, IsExactAtEveryRank) {
  FFTUNE_REQUIRE_GPU();
  expect_exact_permutations(Where::gpu);
}

TEST(Permutation, RefusesAnOrderThatRepeatsAnAxis) {
  EXPECT_EQ(thrown_by([] { permutation({2, 3}, {1, 1}, {}, {}); }).status, FFTUNE_ERROR_ARGUMENT);
}

}  // namespace
}  // namespace fftune
