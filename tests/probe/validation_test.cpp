#include "probe/checks/validation.hpp"

#include <gmock/gmock.h>

#include <complex>
#include <cstring>

#include "harness/devices/compiler.hpp"
#include "harness/devices/host_device.hpp"
#include "harness/devices/work_stream.hpp"
#include "harness/machine/gpu_info.hpp"
#include "kernels/recipe.hpp"
#include "runtime/support/cuda.hpp"
#include "support/gpu.hpp"

namespace fftune {
namespace {

using testing::HasSubstr;

constexpr double kScale = -0.75;

// A sound transform, wrapped in a misdeed.
class Tampered final : public Executor {
 public:
  using Transform = std::function<void()>;
  using Misdeed = std::function<void(char* in, char* out, char* workspace, const Transform&)>;

  Tampered(Device& device, const Executor& sound, Misdeed misdeed)
      : device_(device), sound_(sound), misdeed_(std::move(misdeed)) {}

  size_t workspace_bytes() const override { return 1024; }

  void enqueue(const Buffers& buffers, CUstream_st* /*stream*/) const override {
    misdeed_(static_cast<char*>(const_cast<void*>(buffers.in)), static_cast<char*>(buffers.out),
             static_cast<char*>(buffers.workspace), [&] { device_.run(sound_, buffers); });
  }

 private:
  Device& device_;
  const Executor& sound_;
  Misdeed misdeed_;
};

// The parameter says whether to use the GPU.
class Validation : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    if (GetParam()) {
      FFTUNE_REQUIRE_GPU();
    }
    device = GetParam() ? make_gpu_device(work_stream()) : make_host_device();
    const DeviceLimits limits = GetParam() ? query_gpu(0).limits : target_limits("h100");
    const int architecture = GetParam() ? limits.model.architecture : kHostArchitecture;
    program =
        draft_program(workload, parse_recipe("one-pass | x16,x16 tile=2 threads=32"), limits, Alignments::all)
            .compiled(
                [&](const std::string& kernel) { return make_blob(compile(kernel, architecture, "")); });
  }

  void for_each_step(const std::function<void(Step&)>& visit) {
    for (Variant& variant : program.variants) std::ranges::for_each(variant.steps, visit);
  }

  Verdict verdict(double scale = kScale) {
    return validate(*device, workload, *device->load(program, workload, scale), kScale);
  }

  std::string flaw(const Tampered::Misdeed& misdeed) {
    const auto sound = device->load(program, workload, kScale);
    return validate(*device, workload, Tampered(*device, *sound, misdeed), kScale).flaw;
  }

  static void copy_scalar(void* to, const void* from) {
    if (GetParam()) {
      check(cudaMemcpy(to, from, sizeof(float), cudaMemcpyDefault), "copy a scalar");
      check(cudaDeviceSynchronize(), "copy a scalar");
    } else {
      std::memcpy(to, from, sizeof(float));
    }
  }

  const Workload workload = parse_workload("c2c-f32-256-b6");
  const size_t bytes = workload.bytes(workload.output());
  std::unique_ptr<Device> device;
  Program program;
};

TEST_P(Validation, PassesASoundKernelWithItsError) {
  const Verdict sound = verdict();
  EXPECT_EQ(sound.flaw, "");
  EXPECT_THAT(sound.error, testing::Optional(testing::AllOf(testing::Gt(1e-8), testing::Lt(5e-7))));
  EXPECT_EQ(flaw([](char*, char*, char*, const auto& transform) { transform(); }), "");
}

TEST_P(Validation, RejectsOneTwiddleThatIsOffByAMilliradian) {
  for_each_step([](Step& step) {
    std::string table = *step.constants;
    const std::span twiddles(reinterpret_cast<std::complex<float>*>(table.data()), table.size() / 8);
    const auto oblique =
        std::ranges::find_if(twiddles, [](std::complex<float> w) { return w.real() * w.imag() != 0; });
    ASSERT_NE(oblique, twiddles.end());
    *oblique *= std::polar(1.0F, 1e-3F);
    step.constants = make_blob(table);
  });
  EXPECT_THAT(verdict().flaw, HasSubstr("relative L2 error"));
}

TEST_P(Validation, RejectsAnIgnoredScale) { EXPECT_THAT(verdict(1).flaw, HasSubstr("relative L2 error")); }

TEST_P(Validation, RejectsOneUnwrittenScalar) {
  for (const size_t at : {size_t{0}, bytes / 2, bytes - 4}) {
    const auto skip = [&](char*, char* out, char*, const auto& transform) {
      float before = 0;
      copy_scalar(&before, out + at);
      transform();
      copy_scalar(out + at, &before);
    };
    EXPECT_THAT(flaw(skip), HasSubstr("unwritten")) << "at byte " << at;
  }
}

TEST_P(Validation, RejectsAWriteJustOutsideAnyBuffer) {
  const std::array<std::string, 3> names{"input", "output", "workspace"};
  const std::array<size_t, 3> sizes{bytes, bytes, 1024};
  for (size_t b = 0; b < names.size(); ++b) {
    for (const bool before : {true, false}) {
      const auto overrun = [&](char* in, char* out, char* workspace, const auto& transform) {
        transform();
        char* buffer = std::array{in, out, workspace}[b];
        device->fill_bytes(before ? buffer - 1 : buffer + sizes[b], 0, 1);
      };
      EXPECT_EQ(flaw(overrun), "it wrote outside the " + names[b]) << (before ? "before it" : "after it");
    }
  }
}

TEST_P(Validation, RejectsAModifiedInput) {
  const auto scribble = [&](char* in, char*, char*, const auto& transform) {
    transform();
    device->fill_bytes(in + bytes - 4, 0, 4);
  };
  EXPECT_EQ(flaw(scribble), "it changed the input");
}

TEST_P(Validation, RejectsAFlawThatOnlyUnalignedPointersShow) {
  const auto idle_if_unaligned = [](char*, char* out, char*, const auto& transform) {
    if (reinterpret_cast<uintptr_t>(out) % 8 == 0) transform();
  };
  EXPECT_THAT(flaw(idle_if_unaligned), HasSubstr("with pointers of scalar alignment"));
}

INSTANTIATE_TEST_SUITE_P(Host, Validation, testing::Values(false));
INSTANTIATE_TEST_SUITE_P(Gpu, Validation, testing::Values(true));

TEST(Tolerance, IsTheContractsOnTheStandardSuite) {
  EXPECT_EQ(tolerance_for(parse_workload("r2c-f32-256x256x256")).l2, 5e-7);
  EXPECT_EQ(tolerance_for(parse_workload("c2r-f64-32x32x32")).l2, 2e-15);
}

}  // namespace
}  // namespace fftune
