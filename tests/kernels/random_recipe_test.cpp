// Seeded random workloads, each under a random recipe of a family taken in turn.
#include <gtest/gtest.h>

#include <random>

#include "kernels/runner.hpp"
#include "kernels/schedule/tiling.hpp"
#include "probe/checks/validation.hpp"
#include "support/fftw_oracle.hpp"
#include "support/gpu.hpp"

namespace fftune {
namespace {

struct Case {
  Workload workload;
  Recipe recipe;
};

class Dice {
 public:
  explicit Dice(int seed) : family_(families()[seed % families().size()]), bits_(seed) {}

  Case roll(const DeviceLimits& limits) {
    while (true) {
      const Workload workload = any_workload();
      const auto found = decompositions(family_, workload, limits);
      if (found.empty()) continue;
      const Decomposition decomposition = pick(found);
      Recipe recipe{decomposition.name()};
      for (const Pass& pass : decomposition.passes) {
        const auto ranked = ranked_candidates(pass, workload.batch, limits, 16);
        if (ranked.empty()) break;
        Schedule& schedule = recipe.schedules.emplace_back(pick(ranked).schedule);
        for (int steps = below(5); steps > 0; --steps)
          schedule = pick(kernel_neighbours(pass, workload.batch, schedule, limits));
        // No grid this small is offered hints or prefetching.
        schedule.load = static_cast<LoadHint>(below(3));
        schedule.store = static_cast<StoreHint>(below(2));
        if (limits.has_bulk_copy() && can_prefetch(pass, schedule.tile)) schedule.ahead = below(3);
      }
      if (recipe.schedules.size() == decomposition.passes.size()) return {workload, recipe};
    }
  }

 private:
  int below(size_t bound) { return static_cast<int>(bits_() % bound); }

  template <class T>
  T pick(const std::vector<T>& values) {
    return values.at(below(values.size()));
  }

  int64_t any_length() {
    const int sort = below(8);
    if (sort < 2) return 1 + below(3);
    return sort < 5 ? 4 * (1 + below(12)) : 1 + below(sort == 7 ? 2048 : 50);
  }

  Workload any_workload() {
    while (true) {
      const Workload workload{
          pick(std::vector{Kind::r2c, Kind::c2r, Kind::r2c, Kind::c2r, Kind::c2c, Kind::ic2c}),
          pick(std::vector{Precision::f32, Precision::f64}),
          any_length(),
          any_length(),
          any_length(),
          pick(std::vector{1, 1, 2, 5}),
          below(4) == 0};
      if (workload.points() * workload.batch <= 60'000) return workload;
    }
  }

  const Family& family_;
  std::mt19937 bits_;
};

void expect_right(Runner& runner, const Case& tried, const Program& program) {
  const Workload& workload = tried.workload;
  SCOPED_TRACE(to_string(workload) + ": " + to_string(tried.recipe));
  EXPECT_EQ(parse_recipe(to_string(tried.recipe)), tried.recipe);
  const Scalars input = noise_for(workload, 1);
  EXPECT_LE(
      distance(workload, runner.transform(workload, program, input), transform_with_fftw(workload, input)),
      tolerance_for(workload).l2);
  EXPECT_EQ(validate(runner.device(), workload, *runner.device().load(program, workload, -0.3), -0.3).flaw,
            "");
}

void expect_right(Where where, int first_seed, int count) {
  Runner runner(where);
  std::vector<Case> cases(count);
  std::vector<Program> programs(count);
  parallel_for(count, [&](int64_t i) {
    cases[i] = Dice(first_seed + static_cast<int>(i)).roll(runner.limits());
    programs[i] = runner.build(cases[i].workload, cases[i].recipe, Alignments::all);
  });
  for (int i = 0; i < count; ++i) expect_right(runner, cases[i], programs[i]);
}

class RandomRecipe : public testing::TestWithParam<int> {};
class GpuRandomRecipe : public testing::TestWithParam<int> {};

TEST_P(RandomRecipe, MatchesFftw) { expect_right(Where::host, 10 * GetParam(), 10); }

TEST_P(GpuRandomRecipe, MatchesFftw) {
  FFTUNE_REQUIRE_GPU();
  expect_right(Where::gpu, 30 * GetParam(), 30);
}

INSTANTIATE_TEST_SUITE_P(, RandomRecipe, testing::Range(0, 6));
INSTANTIATE_TEST_SUITE_P(, GpuRandomRecipe, testing::Range(0, 3));

}  // namespace
}  // namespace fftune
