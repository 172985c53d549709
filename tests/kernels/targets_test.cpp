// What the kernels ask of the cards that they are compiled for.
#include <gmock/gmock.h>

#include "kernels/ranking/ranked_decompositions.hpp"
#include "probe/nvrtc.hpp"

namespace fftune {
namespace {

DeviceLimits limits_for(int architecture) {
  return *limits_of_architecture({"", architecture, 100, 64 << 20});
}

// Between them, these use every instruction that is written out in the device headers.
TEST(Targets, NoCubinImportsASystemCall) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"c2r-f32-8x8x8",
       "two-pass y2=2,folded | y2z8 tile=1x4 threads=32 load=prefetching store=streaming | y4,x8 tile=1x1 "
       "threads=32 bulk primed"},
      {"r2c-f64-64-b4", "one-pass | x8,x8 tile=1 threads=32 bulk ahead=1 load=streaming"},
      {"c2c-f32-8x8-b4", "per-axis | x8 tile=8 threads=32 ahead=1 chunk=2 | y8 tile=1x8 threads=32"},
      {"c2r-f32-8x16", "one-pass cluster=4 | y2,x16,y4 tile=1 threads=32"},
      {"c2c-f32-8x8", "tensor-core y2=8 | x8 tile=1x1 threads=32 | y8 tile=1x8 threads=32"}};
  for (const int architecture : {90, 100, 120}) {
    for (const auto& [name, recipe] : cases) {
      for (const std::string& kernel : draft_program(parse_workload(name), parse_recipe(recipe),
                                                     limits_for(architecture), Alignments::natural)
                                           .kernels)
        EXPECT_EQ(compile_cubin(kernel, architecture).find("syscall"), std::string::npos)
            << recipe << " on sm_" << architecture;
    }
  }
}

TEST(Targets, EveryKnobThatIsOfferedCompilesForTuring) {
  const Workload workload = parse_workload("c2c-f32-16-b10000000");
  const DeviceLimits turing = limits_for(75);
  const RankedDecomposition ranked = rank_decompositions(workload, turing, 1, true).at(0);
  Recipe recipe = ranked.favourite();
  const std::vector<Schedule> offered = neighbours(ranked.decomposition, recipe, 0, workload.batch, turing);
  ASSERT_THAT(offered, testing::Contains(testing::Field(&Schedule::load, LoadHint::streaming)));
  for (const Schedule& schedule : offered) {
    recipe.schedules[0] = schedule;
    EXPECT_NO_THROW(
        compile_cubin(draft_program(workload, recipe, turing, Alignments::natural).kernels.at(0), 75));
  }
}

TEST(Ranking, OffersChunksOnlyForABatchBeyondL2AndTheirWorkspaceStaysSmall) {
  const auto first = [](const char* name, const char* target) {
    return rank_decompositions(parse_workload(name), target_limits(target), 1, false).at(0);
  };
  EXPECT_FALSE(first("r2c-f32-8x8x1024-b100", "b200").chunked());
  const RankedDecomposition ranked = first("c2r-f32-17x9x511-b1000", "h100");
  ASSERT_TRUE(ranked.chunked());
  const Program program = draft_program(parse_workload("c2r-f32-17x9x511-b1000"), ranked.favourite(),
                                        target_limits("h100"), Alignments::natural)
                              .program;
  EXPECT_EQ(program.workspace_bytes(1000), program.workspace_bytes(1'000'000));
  EXPECT_LE(program.workspace_bytes(1000), target_limits("h100").model.l2_bytes);
}

TEST(Ranking, OffersClustersOnlyBeyondL2AndWithinTheCardsLimit) {
  const auto clusters = [](const char* name, const char* target) {
    std::vector<int> sizes;
    for (const RankedDecomposition& one :
         rank_decompositions(parse_workload(name), target_limits(target), 1, false)) {
      if (const int size = one.decomposition.passes[0].cluster; size > 1) sizes.push_back(size);
    }
    return sizes;
  };
  EXPECT_THAT(clusters("c2c-f32-240x128-b500", "h100"), testing::SizeIs(2));
  EXPECT_THAT(clusters("c2c-f32-240x128-b500", "rtx5090"),
              testing::AllOf(testing::SizeIs(2), testing::Each(testing::Le(8))));
  EXPECT_THAT(clusters("c2c-f32-240x128-b500", "a100"), testing::IsEmpty());
  EXPECT_THAT(clusters("c2c-f32-240x128-b50", "h100"), testing::IsEmpty());
}

TEST(Ranking, ExpectsLessTimeOfFasterMemory) {
  const auto cycles = [](const char* target) {
    return rank_decompositions(parse_workload("c2c-f32-64-b1000000"), target_limits(target), 1, false)
        .at(0)
        .cycles;
  };
  EXPECT_LT(cycles("h200"), 0.9 * cycles("h100"));
}

TEST(Ranking, SaysWhichLimitAWorkloadMeets) {
  EXPECT_THAT(why_none_ranks(parse_workload("r2c-f32-4x2062")), testing::HasSubstr("the prime factor 1031"));
  EXPECT_THAT(why_none_ranks(parse_workload("r2c-f32-65536")), testing::HasSubstr("limit of 32768"));
}

TEST(Ranking, FindsKernelsForEveryPrime) {
  for (int64_t prime = 2; prime <= kLargestPrime; ++prime) {
    if (largest_prime_factor(prime) != prime) continue;
    EXPECT_FALSE(
        rank_decompositions({Kind::c2c, Precision::f64, 1, 1, prime}, target_limits("rtx5090"), 1, false)
            .empty())
        << prime;
  }
}

TEST(Ranking, FindsKernelsForTheLongestAxesOnTheSmallestTarget) {
  for (const char* name :
       {"c2c-f64-16384x16384", "c2r-f64-16336x2x16336", "filter-f64-1019x2038-from700x1000"})
    EXPECT_FALSE(rank_decompositions(parse_workload(name), target_limits("rtx5090"), 1, false).empty())
        << name;
}

}  // namespace
}  // namespace fftune
