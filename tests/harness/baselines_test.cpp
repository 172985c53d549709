// A baseline's time means something only if it computes the same transform.
#include <gtest/gtest.h>

#include "harness/audits/accuracy.hpp"
#include "harness/vkfft/vkfft.hpp"
#include "probe/timing/subjects.hpp"
#include "support/built.hpp"
#include "support/gpu.hpp"

namespace fftune {
namespace {

template <class Planner>
void expect_true_results(const Planner& subjects, std::vector<std::string> more_names = {}) {
  more_names.insert(more_names.end(), {"r2c-f32-12x20x32", "c2r-f32-12x20x32", "c2r-f64-8x6x24-b3",
                                       "ic2c-f64-9x10", "r2c-f32-6x8x16-inplace"});
  for (const std::string& name : more_names) {
    const Workload workload = parse_workload(name);
    const Exact input = accuracy_input(workload, "noise");
    const Exact output = run_on_gpu(workload, *subjects(workload).baseline.executor, input);
    EXPECT_LT(true_error(output, exact_transform(workload, input)).l2, 2e-6) << name;
  }
}

TEST(GpuBaseline, CufftIsRightUnderEitherPlanning) {
  FFTUNE_REQUIRE_GPU();
  // Bare cuFFT needs Hermitian factors for real data, which real ones along a single axis are.
  for (const bool patient : {false, true}) {
    expect_true_results(
        [&](const Workload& workload) { return cufft_subjects(workload, patient); },
        {"filter-f32-32-real-b5", "filter-f64-30-from11-real-b2-inplace", "cfilter-f32-5x7-b6",
         "cfilter-f64-6x8x10-from3x4x5", "c2r-f32-6x8-b2-in80x7x1", "r2c-f32-6x8-b3-in1x24x3-out1x15x3",
         "r2c-f32-6x8x10-keep3x4x2-b3", "c2r-f64-32-keep1-b50", "ic2c-f32-6x8x10-keep3x4x5",
         "r2c-f64-6x8-from3x5", "c2r-f32-6x8x10-from3x4x5-b2", "r2r-f32-6x8x10-dct2xdst3xdct4",
         "filter-f64-6x8x10-dst2xfftxfft"});
  }
}

TEST(GpuBaseline, VkfftIsRight) {
  FFTUNE_REQUIRE_GPU();
  const auto programs = built("libexec/fftune");
  if (!std::filesystem::exists(programs / "fftune-vkfft.so")) GTEST_SKIP() << "built without VkFFT";
  const Vkfft vkfft(programs);
  expect_true_results([&](const Workload& workload) { return RivalSubjects(workload, vkfft.plan(workload)); },
                      {"r2r-f32-16x32x64-dct2xdct2xdct2", "r2r-f64-12x20-dct3xdct3-b2",
                       "r2r-f32-9x17-dct1xdct1", "r2r-f32-32-dct4-b3-inplace"});
}

TEST(Baseline, VkfftIsOfferedOnlyWhatItHas) {
  for (const char* name : {"r2c-f32-8x8", "r2r-f32-8x8-dct3xdct3-b2"})
    EXPECT_TRUE(Vkfft::serves(parse_workload(name))) << name;
  for (const char* name : {"r2r-f32-8-dst2", "r2r-f32-8x8-dct2xdct3", "r2r-f32-1x8-dct2xdct2",
                           "r2r-f32-8-dct2-keep4", "filter-f32-8-dct2-real"})
    EXPECT_FALSE(Vkfft::serves(parse_workload(name))) << name;
}

TEST(Accuracy, TheOppositeOfAnR2rUndoesIt) {
  for (const char* name : {"r2r-f64-3x4x5-dct1xdst2xdct3", "r2r-f64-4x1-dst1xdct4-b2"}) {
    const Workload workload = parse_workload(name);
    ASSERT_TRUE(has_opposite(workload));
    for (const std::string_view kind : kAccuracyInputs) {
      const Exact input = accuracy_input(workload, kind);
      const Exact back = exact_transform(opposite(workload), exact_transform(workload, input));
      EXPECT_LT(true_error(back, input, round_trip_gain(workload)).l2, 1e-17) << name << " " << kind;
    }
  }
}

}  // namespace
}  // namespace fftune
