// What any DFT must do, and the corners of the contract. None of this needs an oracle.
#include <gmock/gmock.h>

#include <complex>
#include <numbers>

#include "kernels/runner.hpp"
#include "probe/checks/validation.hpp"
#include "support/fftw_oracle.hpp"
#include "support/gpu.hpp"
#include "support/messages.hpp"

namespace fftune {
namespace {

using testing::Each;
using testing::HasSubstr;

constexpr double kTurn = 2 * std::numbers::pi;

class Planned {
 public:
  explicit Planned(std::string_view name, std::string_view family = "two-pass", Where where = Where::host)
      : workload(parse_workload(name)),
        runner_(where),
        program_(runner_.build(workload, runner_.favourite(workload, family))) {}

  Scalars operator()(const Scalars& input) { return runner_.transform(workload, program_, input); }
  Scalars zeros() const { return Scalars(workload.input().count * workload.input().pitch); }

  Workload workload;

 private:
  Runner runner_;
  Program program_;
};

// The spectrum of the signal moved by (1, 2, 3).
Scalars turned(const Workload& w, Scalars spectrum) {
  for (int64_t i = 0; i < w.nz * w.ny * w.nf(); ++i) {
    const auto share = [](int64_t k, int64_t n) {
      return static_cast<double>(k % n) / static_cast<double>(n);
    };
    const double turns =
        share(i / w.nf() / w.ny, w.nz) + share(2 * (i / w.nf()), w.ny) + share(3 * (i % w.nf()), w.nx);
    const auto value = std::complex(spectrum[2 * i], spectrum[2 * i + 1]) * std::polar(1.0, -kTurn * turns);
    spectrum[2 * i] = value.real();
    spectrum[2 * i + 1] = value.imag();
  }
  return spectrum;
}

TEST(R2c, TurnsAnImpulseIntoAPlaneWave) {
  Planned plan("r2c-f64-10x12x21");
  Scalars impulse = plan.zeros();
  impulse[(1 * 12 + 2) * 21 + 3] = 1;
  Scalars ones(10 * 12 * 11 * 2);
  for (size_t i = 0; i < ones.size(); i += 2) ones[i] = 1;
  EXPECT_LE(distance(plan.workload, plan(impulse), turned(plan.workload, ones)), 2e-15);
}

TEST(R2c, TurnsAShiftIntoAPhase) {
  Planned plan("r2c-f64-9x20x26");
  const Scalars signal = noise_for(plan.workload, 1);
  Scalars moved = plan.zeros();
  for (int i = 0; i < 9 * 20 * 26; ++i)
    moved[((i / 26 / 20 + 1) % 9 * 20 + (i / 26 + 2) % 20) * 26 + (i + 3) % 26] = signal[i];
  EXPECT_LE(distance(plan.workload, plan(moved), turned(plan.workload, plan(signal))), 2e-15);
}

TEST(EveryKind, IsLinear) {
  for (const char* name : {"r2c-f64-6x14x15", "c2r-f64-6x14x16", "c2c-f64-6x14x15", "ic2c-f64-6x14x15"}) {
    Planned plan(name);
    const auto mix = [](Scalars a, const Scalars& b) {
      for (size_t i = 0; i < a.size(); ++i) a[i] = 2 * a[i] - 0.5 * b[i];
      return a;
    };
    const Scalars a = noise_for(plan.workload, 1);
    const Scalars b = noise_for(plan.workload, 2);
    EXPECT_LE(distance(plan.workload, plan(mix(a, b)), mix(plan(a), plan(b))), 2e-15) << name;
  }
}

TEST(C2r, TakesTheRealPartOfABinWithoutItsMirrorImage) {
  Planned plan("c2r-f32-96x96x96");
  Scalars spectrum = plan.zeros();
  spectrum[2 * 96 * 49] = 1;
  Scalars wave(96 * 96 * 96);
  for (int i = 0; i < std::ssize(wave); ++i) {
    const int z = i / (96 * 96);
    wave[i] = std::cos(kTurn * z / 96);
  }
  EXPECT_LE(distance(plan.workload, plan(spectrum), wave), 5e-7);
}

TEST(C2r, IgnoresImaginaryPartOfDcBin) {
  Planned plan("c2r-f32-96x96x96");
  Scalars spectrum = plan.zeros();
  spectrum[1] = 100;
  EXPECT_THAT(plan(spectrum), Each(0.0));
}

TEST(InPlace, IgnoresNanInThePadding) {
  for (const char* name : {"r2c-f32-6x10x12-b2-inplace", "r2c-f64-5x6x9-inplace"}) {
    Planned plan(name);
    Scalars signal = noise_for(plan.workload, 1);
    const Scalars before = plan(signal);
    const Rows rows = plan.workload.input();
    for (int64_t i = 0; i < std::ssize(signal); ++i) {
      if (i % rows.pitch >= rows.used) signal[i] = NAN;
    }
    EXPECT_EQ(plan(signal), before) << name;
  }
}

TEST(EveryPrime, HasAButterfly) {
  for (const char* name :
       {"r2c-f32-11x13x17", "c2r-f32-19x2x23", "c2c-f32-29x31x3", "c2r-f64-37x41", "r2c-f64-43x47"}) {
    Planned plan(name, "per-axis");
    const Scalars input = noise_for(plan.workload, 1);
    EXPECT_LE(distance(plan.workload, plan(input), transform_with_fftw(plan.workload, input)),
              tolerance_for(plan.workload).l2)
        << name;
  }
}

TEST(PackedArithmetic, CompilesForB200AloneAndIsRight) {
  Runner runner(Where::host);
  for (const char* name : {"r2c-f32-20x12x48", "c2r-f32-21x16x30"}) {
    const Workload workload = parse_workload(name);
    Recipe recipe = runner.favourite(workload, "two-pass");
    for (Schedule& schedule : recipe.schedules) schedule.packed = true;
    const Draft draft = draft_program(workload, recipe, target_limits("b200"), Alignments::natural);
    for (const std::string& kernel : draft.kernels) {
      EXPECT_THAT(kernel, HasSubstr("packed_sum"));
      EXPECT_THAT(compile(kernel, 100, {}), testing::StartsWith("\177ELF"));
    }
    EXPECT_EQ(thrown_by([&] {
                draft_program(workload, recipe, target_limits("rtx5090"), Alignments::natural);
              }).status,
              FFTUNE_ERROR_ARGUMENT);
    const Scalars input = noise_for(workload, 1);
    EXPECT_LE(distance(workload, runner.transform(workload, runner.compiled(draft), input),
                       transform_with_fftw(workload, input)),
              5e-7);
  }
}

void expect_tensor_cores_to_keep_the_tolerance(Where where) {
  for (const char* name : {"r2c-f32-32x16x12", "c2r-f32-48x8x10"}) {
    Planned plan(name, "tensor-core", where);
    for (const double amplitude : {1e-20, 1.0, 1e20}) {
      const Scalars input = noise_for(plan.workload, 1, amplitude);
      EXPECT_LE(distance(plan.workload, plan(input), transform_with_fftw(plan.workload, input)), 5e-7)
          << name << " at " << amplitude;
    }
  }
}

TEST(TensorCore, KeepsTheToleranceAtAnyAmplitude) { expect_tensor_cores_to_keep_the_tolerance(Where::host); }

TEST(GpuTensorCore, KeepsTheToleranceAtAnyAmplitude) {
  FFTUNE_REQUIRE_GPU();
  expect_tensor_cores_to_keep_the_tolerance(Where::gpu);
}

TEST(GpuLarge, BatchesAndTotalsPassThe32BitLimits) {
  FFTUNE_REQUIRE_GPU();
  Runner runner(Where::gpu);
  for (const auto& [name, family] : {std::pair("r2c-f32-8x6x10-b70001", "two-pass"),
                                     {"c2r-f64-12-b1000003", "one-pass"},
                                     {"r2c-f32-32x32x32-b66000", "two-pass"},
                                     {"c2r-f32-32x32x32-b66000-inplace", "per-axis"}}) {
    const Workload workload = parse_workload(name);
    if (runner.device().free_bytes() < 3 * workload.bytes(workload.spectrum()))
      GTEST_SKIP() << "needs 26 GiB";
    const Program program = runner.build(workload, runner.favourite(workload, family), Alignments::all);
    EXPECT_EQ(validate(runner.device(), workload, *runner.device().load(program, workload, 1), 1).flaw, "")
        << name;
  }
}

}  // namespace
}  // namespace fftune
