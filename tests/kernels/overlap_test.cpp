// Chunks that overlap, in calls that each read what the last one wrote.
#include <gmock/gmock.h>

#include "kernels/ranking/ranked_decompositions.hpp"
#include "kernels/runner.hpp"
#include "runtime/table/program_codec.hpp"
#include "support/gpu.hpp"

namespace fftune {
namespace {

Recipe in_chunks(const Workload& workload, const DeviceLimits& limits, int chunk, bool overlap) {
  for (const RankedDecomposition& ranked : rank_decompositions(workload, limits, 1, false)) {
    if (!ranked.chunked()) continue;
    Recipe recipe = ranked.favourite();
    recipe.schedules[0].chunk = chunk;
    recipe.schedules[0].overlap = overlap;
    return recipe;
  }
  throw std::logic_error(to_string(workload) + " is offered no chunks");
}

TEST(Overlap, NeedsRoomForOneMoreChunkAndSaysSoInATable) {
  const Workload workload = parse_workload("filter-f32-64x64x64-from32x32x32-b128");
  const DeviceLimits limits = target_limits("h100");
  const auto program = [&](bool overlap) {
    return draft_program(workload, in_chunks(workload, limits, 2, overlap), limits, Alignments::natural)
        .program;
  };
  EXPECT_GT(program(true).workspace_per_item, 0);
  EXPECT_EQ(program(true).workspace_bytes(128) - program(false).workspace_bytes(128),
            2 * program(true).workspace_per_item);
  EXPECT_THAT(features_of(program(true)), testing::Contains("overlap"));
  EXPECT_THAT(features_of(program(false)), testing::Not(testing::Contains("overlap")));
}

// Small chunks leave the GPU room for many launches at once.
TEST(GpuOverlap, DependentCallsBackToBackGiveTheBitsThatWaitingDoes) {
  FFTUNE_REQUIRE_GPU();
  Runner runner(Where::gpu);
  const Workload there = parse_workload("r2c-f32-32x64x64-b256"),
                 back = parse_workload("c2r-f32-32x64x64-b256");
  const Scalars noise = noise_for(there, 1);
  const auto after_round_trips = [&](int chunk, bool overlap) {
    const auto load = [&](const Workload& workload, double scale) {
      return runner.device().load(
          runner.build(workload, in_chunks(workload, runner.limits(), chunk, overlap)), workload, scale);
    };
    const auto forward = load(there, 1), inverse = load(back, -1.0 / static_cast<double>(back.points()));
    std::vector<float> values(noise.begin(), noise.end());
    const size_t bytes = values.size() * sizeof(float);
    const auto signal = runner.spoilt(bytes), spectrum = runner.spoilt(there.bytes(there.output()));
    const auto workspace = runner.spoilt(std::max(forward->workspace_bytes(), inverse->workspace_bytes()));
    runner.copy(signal.get(), values.data(), bytes);
    for (int trip = 0; trip < 50; ++trip) {
      forward->enqueue({signal.get(), spectrum.get(), workspace.get()}, work_stream());
      inverse->enqueue({spectrum.get(), signal.get(), workspace.get()}, work_stream());
    }
    check(cudaStreamSynchronize(work_stream()), "run");
    runner.copy(values.data(), signal.get(), bytes);
    EXPECT_NEAR(values.back(), noise.back(), 1e-3);
    return values;
  };
  for (const int chunk : {1, 16, 128})
    EXPECT_TRUE(after_round_trips(chunk, true) == after_round_trips(chunk, false)) << chunk;
}

}  // namespace
}  // namespace fftune
