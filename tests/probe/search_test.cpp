// The search, against a timer whose best recipe is known.
#include "probe/search/search.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace fftune {
namespace {

class FakeTimedSearch : public testing::Test {
 protected:
  FakeTimedSearch() {
    space.ranking = rank_decompositions(space.workload, space.limits, effort.looks(), false);
    // Not the model's choice: its second decomposition, with one schedule that only the second look reaches.
    const RankedDecomposition& second = space.ranking.at(1);
    best = {
        second.decomposition.name(),
        {second.candidates.at(0).at(2).schedule, second.candidates.at(1).at(effort.first_look + 3).schedule}};
    best.schedules[0].trigger = Trigger::start;
    best.schedules[1].carveout = 100;
  }

  // Each thing that a schedule shares with the best one makes it faster.
  double time_of(const Recipe& recipe) const {
    if (fails(recipe)) return INFINITY;
    double time = 0;
    for (size_t p = 0; p < recipe.schedules.size(); ++p) {
      Schedule schedule = recipe.schedules[p];
      if (schedule.stages.empty()) continue;
      time += 10;
      if (recipe.decomposition != best.decomposition) continue;
      const Schedule& wanted = best.schedules[p];
      time -= std::exchange(schedule.trigger, wanted.trigger) == wanted.trigger ? 1 : 0;
      time -= std::exchange(schedule.carveout, wanted.carveout) == wanted.carveout ? 1 : 0;
      time -= schedule == wanted ? 4 : 1;
    }
    return time;
  }

  std::vector<Recipe> finalists() const {
    return search(space, effort, [&](Phase /*phase*/, const std::vector<Recipe>& recipes) {
      std::vector<double> times(recipes.size());
      std::ranges::transform(recipes, times.begin(), [&](const Recipe& recipe) { return time_of(recipe); });
      return times;
    });
  }

  const Effort& effort = *effort_named("normal");
  SearchSpace space{parse_workload("r2c-f32-24x24x24"), target_limits("h100")};
  Recipe best;
  std::function<bool(const Recipe&)> fails = [](const Recipe&) { return false; };
};

TEST_F(FakeTimedSearch, FindsTheBestThoughTheModelDoesNotFavourIt) {
  const std::vector<Recipe> found = finalists();
  ASSERT_EQ(found.size(), effort.finalists);
  EXPECT_EQ(to_string(found.front()), to_string(best));
  EXPECT_TRUE(std::ranges::is_sorted(found, {}, [&](const Recipe& recipe) { return time_of(recipe); }));
}

TEST_F(FakeTimedSearch, GoesOnPastCandidatesThatFail) {
  const Schedule broken = space.ranking[1].candidates[0][0].schedule;
  fails = [&](const Recipe& recipe) {
    return recipe.decomposition == space.ranking[0].decomposition.name() || recipe.schedules[0] == broken ||
           recipe.schedules.back().trigger == Trigger::end;
  };
  const std::vector<Recipe> found = finalists();
  EXPECT_EQ(to_string(found.at(0)), to_string(best));
  EXPECT_TRUE(std::ranges::none_of(found, fails));
}

TEST_F(FakeTimedSearch, OffersTheModelsChoiceIfNothingCanBeTimed) {
  fails = [](const Recipe&) { return true; };
  EXPECT_THAT(finalists(), testing::ElementsAre(space.ranking.front().favourite()));
}

TEST_F(FakeTimedSearch, JoinsTheFastestPassesIfNoWholePlanCanBeTimed) {
  fails = [](const Recipe& recipe) { return std::ranges::count(recipe.schedules, Schedule{}) == 0; };
  EXPECT_EQ(finalists().at(0).schedules.at(1).stages, best.schedules[1].stages);
  EXPECT_EQ(finalists().at(0).decomposition, best.decomposition);
}

TEST_F(FakeTimedSearch, TimesChunkedPassesOnlyTogetherAndWalksToTheBestChunk) {
  space = {parse_workload("c2c-f32-17x4096-b400"), space.limits};
  space.ranking = rank_decompositions(space.workload, space.limits, effort.looks(), false);
  const int wanted = 2 * space.ranking.front().favourite().schedules[0].chunk;
  ASSERT_GT(wanted, 0);
  const auto found = search(space, effort, [&](Phase, const std::vector<Recipe>& recipes) {
    std::vector<double> times;
    for (const Recipe& recipe : recipes) {
      EXPECT_TRUE(!recipe.chunked() || std::ranges::count(recipe.schedules, Schedule{}) == 0);
      times.push_back(100 + std::abs(recipe.schedules[0].chunk - wanted));
    }
    return times;
  });
  EXPECT_EQ(found.at(0).schedules[0].chunk, wanted);
}

TEST_F(FakeTimedSearch, AddsATwinWithTheHintsThatGainColdAndCostNothingWarm) {
  std::erase_if(space.ranking, [](const RankedDecomposition& one) { return one.candidates.size() != 2; });
  const auto timed = [](const auto& time) {
    return [time](const std::vector<Recipe>& recipes) {
      std::vector<double> times(recipes.size());
      std::ranges::transform(recipes, times.begin(), time);
      return times;
    };
  };
  const auto warm =
      timed([](const Recipe& one) { return one.schedules[1].load == LoadHint::streaming ? 11 : 10; });
  const auto cold = timed([](const Recipe& one) {
    return 20 - (one.schedules[0].load == LoadHint::wide ? 1 : 0) -
           (one.schedules[1].load == LoadHint::wide ? 2 : 0) -
           (one.schedules[1].load == LoadHint::streaming ? 9 : 0);
  });
  const auto found = search(space, effort, [&](Phase, const auto& recipes) { return warm(recipes); }, cold);
  Recipe expected = found.front();
  expected.schedules.at(0).load = expected.schedules.at(1).load = LoadHint::wide;
  EXPECT_EQ(to_string(found.back()), to_string(expected));
}

TEST_F(FakeTimedSearch, TakesUpASeedThatItWouldNotHaveReachedAndSkipsOneThatDoesNotApply) {
  best.schedules[0].carveout = 37;
  EXPECT_NE(finalists().at(0), best);
  space.seeds = {parse_recipe("one-pass | x7 tile=1 threads=32"), best};
  EXPECT_EQ(to_string(finalists().at(0)), to_string(best));
}

}  // namespace
}  // namespace fftune
