#include "harness/audits/contract.hpp"

#include <gtest/gtest.h>

#include "harness/devices/work_stream.hpp"
#include "runtime/fallback/fallback.hpp"
#include "support/gpu.hpp"

namespace fftune {
namespace {

TEST(GpuContract, FallbackKeepsItForFiltersAndLayouts) {
  FFTUNE_REQUIRE_GPU();
  const auto gpu = make_gpu_device(work_stream());
  for (const char* name : {"filter-f32-6x9x10-from3x9x7-b2", "cfilter-f64-12x20-real-inplace",
                           "c2r-f32-6x10-b3-in1x18x3-out1x30x3", "c2c-f32-16-out0x3",
                           "r2c-f64-4x6-b2-in60x12x1-out30x6x1-inplace"}) {
    const auto make = [](const Workload& workload, double scale) { return make_fallback(workload, scale); };
    EXPECT_EQ(check_contract(*gpu, parse_workload(name), make).breach, "") << name;
  }
}

}  // namespace
}  // namespace fftune
