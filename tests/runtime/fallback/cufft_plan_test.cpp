#include "runtime/fallback/cufft_plan.hpp"

#include <gtest/gtest.h>

#include <array>
#include <iostream>

#include "support/built.hpp"
#include "support/setting.hpp"

namespace fftune {
namespace {

[[noreturn]] void run_in_both_placements() {
  std::array<char, 2 * kWorkspaceAlignment> memory{};
  for (const char* name : {"c2r-f64-3x5x2500", "r2c-f32-4x1250"}) {
    const CufftPlan plan(parse_workload(name));
    for (const int out : {1, 0, 1, 0}) plan.enqueue({memory.data(), &memory.at(out), &memory[2]}, nullptr);
  }
  std::cerr << cufft_version();
  std::exit(0);
}

// A process loads cuFFT once, so this takes a new one.
TEST(CufftPlan, OfRealDataKeepsEachHandleOfCufft11ToOnePlacement) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const Setting library("FFTUNE_CUFFT", built("tests/runtime/libold_cufft.so"));
  EXPECT_EXIT(run_in_both_placements(), testing::ExitedWithCode(0), "11\\.0\\.2");
}

}  // namespace
}  // namespace fftune
