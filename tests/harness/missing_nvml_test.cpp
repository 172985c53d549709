#include <dlfcn.h>
#include <gmock/gmock.h>

#include <sstream>

#include "harness/machine/machine_claim.hpp"
#include "support/scratch.hpp"

namespace fftune {
namespace {

TEST(MissingNvml, IsNotedAndTheLockStillHolds) {
  if (dlopen("libnvidia-ml.so.1", RTLD_LAZY)) GTEST_SKIP() << "needs a machine without NVML";
  const Scratch scratch;
  const ClaimOptions options{.lock_dir = scratch.path(), .grace = {}};
  std::ostringstream log;
  const MachineClaim claim("GPU-1", options, log);
  EXPECT_FALSE(claim.shared());
  EXPECT_THAT(claim.notes(),
              testing::AllOf(testing::HasSubstr("cannot tell"), testing::HasSubstr("nvidia-ml")));
  EXPECT_THROW(MachineClaim("GPU-1", options, log), std::runtime_error);
}

}  // namespace
}  // namespace fftune
