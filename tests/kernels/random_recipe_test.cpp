#include <gtest/gtest.h>

#include "kernels/dice.hpp"
#include "kernels/ranking/ranked_decompositions.hpp"
#include "probe/checks/validation.hpp"
#include "support/fftw_oracle.hpp"
#include "support/gpu.hpp"

namespace fftune {
namespace {

void expect_right(Runner& runner, const Case& tried, const Program& program) {
  const Workload& workload = tried.workload;
  SCOPED_TRACE(to_string(workload) + ": " + to_string(tried.recipe));
  EXPECT_EQ(parse_recipe(to_string(tried.recipe)), tried.recipe);
  const Scalars input = noise_for(workload, 1);
  const Scalars factors = factors_for(workload, 2);
  EXPECT_LE(distance(workload, runner.transform(workload, program, input, factors),
                     transform_with_fftw(workload, input, factors)),
            tolerance_for(workload).l2);
  EXPECT_EQ(validate(runner.device(), workload, *runner.device().load(program, workload, -0.3), -0.3).flaw,
            "");
}

void expect_right(Where where, Sort sort, int first_seed, int count, Extras extras = {}) {
  Runner runner(where);
  std::vector<Case> cases(count);
  std::vector<Program> programs(count);
  parallel_for(count, [&](int64_t i) {
    cases[i] = Dice(sort, first_seed + static_cast<int>(i), extras).roll(runner.limits());
    programs[i] = runner.build(cases[i].workload, cases[i].recipe, Alignments::all);
  });
  for (int i = 0; i < count; ++i) expect_right(runner, cases[i], programs[i]);
}

class RandomRecipe : public testing::TestWithParam<std::tuple<Sort, int>> {};
class GpuRandomRecipe : public testing::TestWithParam<Sort> {};

TEST_P(RandomRecipe, MatchesFftw) {
  expect_right(Where::host, std::get<0>(GetParam()), 10 * std::get<1>(GetParam()), 10);
}

TEST_P(GpuRandomRecipe, MatchesFftw) {
  FFTUNE_REQUIRE_GPU();
  if (GetParam() == Sort::cluster && query_gpu(0).limits.largest_cluster() == 1)
    GTEST_SKIP() << "this GPU has no clusters";
  expect_right(Where::gpu, GetParam(), 100, 40);
}

class RandomWindow : public testing::TestWithParam<Sort> {};
class GpuRandomWindow : public testing::TestWithParam<Sort> {};

TEST_P(RandomWindow, MatchesFftw) {
  expect_right(Where::host, GetParam(), first_seed(), GetParam() == Sort::transform ? 15 : 5,
               {.windows = true});
}

TEST_P(GpuRandomWindow, MatchesFftw) {
  FFTUNE_REQUIRE_GPU();
  if (GetParam() == Sort::cluster && query_gpu(0).limits.largest_cluster() == 1)
    GTEST_SKIP() << "this GPU has no clusters";
  expect_right(Where::gpu, GetParam(), 100 + first_seed(), 30, {.windows = true});
}

class RandomWalls : public testing::TestWithParam<Sort> {};
class GpuRandomWalls : public testing::TestWithParam<Sort> {};

TEST_P(RandomWalls, MatchFftw) {
  expect_right(Where::host, GetParam(), first_seed(), GetParam() == Sort::transform ? 8 : 2, {.walls = true});
}

TEST_P(GpuRandomWalls, MatchFftw) {
  FFTUNE_REQUIRE_GPU();
  if (GetParam() == Sort::cluster && query_gpu(0).limits.largest_cluster() == 1)
    GTEST_SKIP() << "this GPU has no clusters";
  expect_right(Where::gpu, GetParam(), 100 + first_seed(), 16, {.walls = true});
}

auto sorts_with_walls() {
  return testing::Values(Sort::transform, Sort::chunked, Sort::layout, Sort::large_prime, Sort::cluster);
}

INSTANTIATE_TEST_SUITE_P(, RandomWalls, sorts_with_walls());
INSTANTIATE_TEST_SUITE_P(, GpuRandomWalls, sorts_with_walls());

class GpuLengths : public testing::TestWithParam<int> {};

// Each grid has two of them, under the model's first choice.
TEST_P(GpuLengths, AllUpTo1024AreRightOnSomeAxis) {
  FFTUNE_REQUIRE_GPU();
  Runner runner(Where::gpu);
  constexpr int kGrids = 64;
  std::vector<Workload> grids(kGrids);
  std::vector<Program> programs(kGrids);
  parallel_for(kGrids, [&](int64_t i) {
    const int64_t n = 1 + GetParam() + 8 * i;
    Workload& grid = grids[i] = {static_cast<Kind>(i % 4), static_cast<Precision>(i / 4 % 2), 1, n, 1025 - n};
    if (i % 3 == 0) std::swap(grid.ny, grid.nx);
    if (i % 5 == 0) std::swap(grid.nz, grid.ny);
    programs[i] = runner.build(grid, rank_decompositions(grid, runner.limits(), 1, false).at(0).favourite());
  });
  for (int i = 0; i < kGrids; ++i) {
    const Scalars input = noise_for(grids[i], i);
    EXPECT_LE(distance(grids[i], runner.transform(grids[i], programs[i], input),
                       transform_with_fftw(grids[i], input)),
              tolerance_for(grids[i]).l2)
        << to_string(grids[i]);
  }
}

INSTANTIATE_TEST_SUITE_P(, GpuLengths, testing::Range(0, 8));

auto seeds(Sort sort, int tens) { return testing::Combine(testing::Values(sort), testing::Range(0, tens)); }

INSTANTIATE_TEST_SUITE_P(Transforms, RandomRecipe, seeds(Sort::transform, 4));
INSTANTIATE_TEST_SUITE_P(Chunks, RandomRecipe, seeds(Sort::chunked, 1));
INSTANTIATE_TEST_SUITE_P(Filters, RandomRecipe, seeds(Sort::filter, 3));
INSTANTIATE_TEST_SUITE_P(Layouts, RandomRecipe, seeds(Sort::layout, 2));
INSTANTIATE_TEST_SUITE_P(LargePrimes, RandomRecipe, seeds(Sort::large_prime, 2));
INSTANTIATE_TEST_SUITE_P(LongAxes, RandomRecipe, seeds(Sort::long_axis, 1));
INSTANTIATE_TEST_SUITE_P(Clusters, RandomRecipe, seeds(Sort::cluster, 2));

INSTANTIATE_TEST_SUITE_P(, GpuRandomRecipe, testing::ValuesIn(kSorts));
INSTANTIATE_TEST_SUITE_P(, RandomWindow, testing::ValuesIn(kSorts));
INSTANTIATE_TEST_SUITE_P(, GpuRandomWindow, testing::ValuesIn(kSorts));

}  // namespace
}  // namespace fftune
