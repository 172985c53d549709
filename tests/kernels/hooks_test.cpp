// The user's code, fused and unfused, against plain loops.
#include <gmock/gmock.h>

#include "kernels/dice.hpp"
#include "probe/checks/stimuli.hpp"
#include "probe/pointwise.hpp"
#include "support/gpu.hpp"
#include "support/hook_oracle.hpp"

namespace fftune {
namespace {

View scalars_of(void* data, const Operand& operand) {
  const auto count = static_cast<int64_t>(operand.bytes) / scalar_bytes(operand.precision);
  return {data, operand.precision, {1, count, count}};
}

void expect_as_plain_loops(Runner& runner, const Workload& workload, const Executor& executor, double scale) {
  const std::vector<Operand> operands = workload.operands();
  Contents given;
  std::map<size_t, std::vector<char>> staged;
  std::vector memory{runner.spoilt(executor.workspace_bytes())};
  Buffers buffers{.workspace = memory[0].get()};
  for (const Operand& operand : operands) {
    std::vector<char>& bytes = staged[operand.slot] = std::vector<char>(operand.bytes);
    const View view = scalars_of(bytes.data(), operand);
    const Noise noise{operand.slot, operand.precision};
    for (int64_t i = 0; i < view.rows.used; ++i) {
      view.set(i, operand.access == Access::write ? NAN : noise(i));
      given[operand.slot].push_back(view.get(i));
    }
    if (operand.on_host || operand.array != operand.slot) {
      buffers.set(operand.slot, operand.on_host ? bytes.data() : buffers[operand.array]);
      continue;
    }
    buffers.set(operand.slot, memory.emplace_back(runner.spoilt(operand.bytes)).get());
    runner.copy(buffers[operand.slot], bytes.data(), operand.bytes);
  }
  runner.device().run(executor, buffers);

  Contents expected = run_with_fftw(workload, given, scale);
  for (const Operand& operand : operands) {
    if (operand.access == Access::read || operand.slot == kInput) continue;
    runner.copy(staged[operand.slot].data(), buffers[operand.slot], operand.bytes);
    const View result{staged[operand.slot].data(), operand.precision, operand.rows};
    Distance distance;
    for (int64_t i = 0; i < operand.rows.scalars(); ++i)
      distance.add(result.get(i), expected[operand.slot].at(operand.rows.offset(i)), 0);
    constexpr std::array kBounds{1e-5, 1e-13, 0x1p-11, 0x1p-8};  // by Precision
    EXPECT_LE(std::sqrt(distance.error_squares / distance.reference_squares),
              std::max(kBounds.at(static_cast<size_t>(operand.precision)),
                       kBounds.at(static_cast<size_t>(workload.precision))))
        << operand.name;
  }
}

void expect_right(Where where, Sort sort, Extras extras, int first, int count) {
  Runner runner(where);
  std::vector<Case> cases(count);
  std::vector<Program> programs(count);
  const bool on_gpu = where == Where::gpu;
  parallel_for(count, [&](int64_t i) {
    const int seed = first + static_cast<int>(i);
    Extras own = extras;
    own.windows = !extras.walls && seed % 2 == 1;
    cases[i] = Dice(sort, seed, own).roll(runner.limits());
    programs[i] =
        runner.build(cases[i].workload, cases[i].recipe, on_gpu ? Alignments::all : Alignments::natural);
  });
  for (int i = 0; i < count; ++i) {
    const auto& [workload, recipe] = cases[i];
    SCOPED_TRACE(to_line(workload) + ": " + to_string(recipe));
    EXPECT_EQ(parse_workload(to_line(workload)), workload);
    const double scale = -usual_scale(workload);
    const auto fused = runner.device().load(programs[i], workload, scale);
    expect_as_plain_loops(runner, workload, *fused, scale);
    if (i % 3 != 0) continue;
    SCOPED_TRACE("unfused");
    if (on_gpu) {
      expect_as_plain_loops(runner, workload, *fallback_for(workload, scale), scale);
      EXPECT_EQ(validate(runner.device(), workload, *fused, scale).flaw, "");
    } else {
      const Workload twin = twin_of(workload, workload.precision);
      expect_as_plain_loops(runner, twin, *runner.device().reference(twin, scale), scale);
    }
  }
}

using Draw = std::pair<Sort, Extras>;
class RandomHooks : public testing::TestWithParam<Draw> {};
class GpuRandomHooks : public testing::TestWithParam<Draw> {};

TEST_P(RandomHooks, MatchPlainLoops) {
  expect_right(Where::host, GetParam().first, GetParam().second, first_seed(), 3);
}

TEST_P(GpuRandomHooks, MatchPlainLoops) {
  FFTUNE_REQUIRE_GPU();
  if (GetParam().first == Sort::cluster && query_gpu(0).limits.largest_cluster() == 1)
    GTEST_SKIP() << "this GPU has no clusters";
  expect_right(Where::gpu, GetParam().first, GetParam().second, 100 + first_seed(), 12);
}

std::vector<Draw> draws() {
  std::vector<Draw> all;
  for (const Sort sort : kSorts) all.emplace_back(sort, Extras{.hooks = true});
  for (const Sort sort : {Sort::filter, Sort::chunked, Sort::large_prime, Sort::cluster})
    all.emplace_back(sort, Extras{.hooks = true, .fields = true});
  all.emplace_back(Sort::transform, Extras{.walls = true, .hooks = true});
  all.emplace_back(Sort::chunked, Extras{.walls = true, .hooks = true, .fields = true});
  return all;
}

INSTANTIATE_TEST_SUITE_P(, RandomHooks, testing::ValuesIn(draws()));
INSTANTIATE_TEST_SUITE_P(, GpuRandomHooks, testing::ValuesIn(draws()));

}  // namespace
}  // namespace fftune
