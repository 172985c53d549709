// A baseline's time means something only if it computes the same transform.
#include <gtest/gtest.h>

#include "harness/checks/accuracy.hpp"
#include "harness/timing/vkfft.hpp"
#include "probe/timing/subjects.hpp"
#include "runtime/fallback/cufft_plan.hpp"
#include "support/built.hpp"
#include "support/gpu.hpp"

namespace fftune {
namespace {

template <class Planner>
void expect_true_transforms(const Planner& plan) {
  for (const char* name : {"r2c-f32-12x20x32", "c2r-f32-12x20x32", "c2r-f64-8x6x24-b3", "ic2c-f64-9x10",
                           "r2c-f32-6x8x16-inplace"}) {
    const Workload workload = parse_workload(name);
    const Exact input = accuracy_input(workload, "noise");
    const Exact output =
        run_on_gpu(workload, *RivalSubjects(workload, plan(workload)).baseline.executor, input);
    EXPECT_LT(true_error(output, exact_transform(workload, input)).l2, 2e-6) << name;
  }
}

TEST(GpuBaseline, CufftIsRightUnderEitherPlanning) {
  FFTUNE_REQUIRE_GPU();
  for (const bool patient : {false, true})
    expect_true_transforms(
        [&](const Workload& workload) { return std::make_shared<CufftPlan>(workload, patient); });
}

TEST(GpuBaseline, VkfftIsRight) {
  FFTUNE_REQUIRE_GPU();
  const auto programs = built("libexec/fftune");
  if (!std::filesystem::exists(programs / "fftune-vkfft.so")) GTEST_SKIP() << "built without VkFFT";
  const Vkfft vkfft(programs);
  expect_true_transforms([&](const Workload& workload) { return vkfft.plan(workload); });
}

}  // namespace
}  // namespace fftune
