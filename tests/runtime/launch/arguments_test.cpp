#include <gmock/gmock.h>

#include <bit>
#include <cmath>

#include "fftune/fftune.hpp"
#include "runtime/launch/plan.hpp"
#include "runtime/sample_table.hpp"
#include "support/gpu.hpp"
#include "support/messages.hpp"

namespace fftune {
namespace {

using testing::HasSubstr;

void* address(uintptr_t value) { return reinterpret_cast<void*>(value); }

// The input of this workload has 64 bytes and its output 80.
std::string complaint(uintptr_t in, uintptr_t out, uintptr_t workspace = 0, size_t given = 0,
                      size_t needed = 0, const char* name = "r2c-f64-8") {
  const Workload workload = parse_workload(name);
  const Thrown thrown = thrown_by([&] {
    check_buffers(workload, workload.operands(), {address(in), address(out), address(workspace)}, given,
                  needed);
  });
  return thrown.status == FFTUNE_OK ? "" : thrown.message;
}

TEST(CheckBuffers, AdjacentBuffersAndAnOddWorkspacePass) {
  EXPECT_EQ(complaint(1000, 1064, 1145, 10, 10), "");
  EXPECT_EQ(complaint(1080, 1000), "");
}

TEST(CheckBuffers, NullAndMisalignedPointersAreNamed) {
  EXPECT_EQ(complaint(0, 2000), "the input is null");
  EXPECT_EQ(complaint(1000, 0), "the output is null");
  EXPECT_EQ(complaint(1000, 2004), "the output is not aligned to 8 bytes");
}

TEST(CheckBuffers, OneSharedScalarIsAnOverlap) {
  EXPECT_THAT(complaint(1000, 1056), HasSubstr("overlap"));
  EXPECT_THAT(complaint(1072, 1000), HasSubstr("overlap"));
  EXPECT_THAT(complaint(1000, 2000, 991, 10, 10), HasSubstr("the workspace overlaps"));
  EXPECT_THAT(complaint(1000, 2000, 2079, 10, 10), HasSubstr("the workspace overlaps"));
}

TEST(CheckBuffers, InPlaceNeedsOnePointer) {
  EXPECT_EQ(complaint(1000, 1000, 0, 0, 0, "r2c-f64-8-inplace"), "");
  EXPECT_THAT(complaint(1000, 2000, 0, 0, 0, "r2c-f64-8-inplace"), HasSubstr("the same pointer"));
}

TEST(CheckBuffers, WorkspaceMustBeThereAndLongEnough) {
  EXPECT_THAT(complaint(1000, 2000, 3000, 9, 10), HasSubstr("has 9 bytes and the plan needs 10"));
  EXPECT_THAT(complaint(1000, 2000, 0, 10, 10), HasSubstr("has 0 bytes"));
}

TEST(CheckBuffers, StridedSidesEndAtTheirLastValues) {
  const char* every_other = "r2c-f64-8-in0x2-out0x2";  // 120 and 144 bytes
  EXPECT_EQ(complaint(1000, 1120, 1264, 8, 8, every_other), "");
  EXPECT_THAT(complaint(1000, 1112, 0, 0, 0, every_other), HasSubstr("overlap"));
  EXPECT_THAT(complaint(1000, 1120, 1263, 8, 8, every_other), HasSubstr("the workspace overlaps"));
}

TEST(CheckBuffers, FactorsMustBeThereAlignedAndApart) {
  const Workload filter = parse_workload("filter-f64-8-from4-real");
  const auto about = [&](uintptr_t factors) {  // of 40 bytes, beside data of 32
    return thrown_by([&] {
      check_buffers(filter, filter.operands(),
                    {address(1000), address(2000), address(3000), {address(factors)}}, 8, 8);
    });
  };
  for (const uintptr_t adjacent : {960, 1032, 1960, 2032, 2960, 3008})
    EXPECT_EQ(about(adjacent).status, FFTUNE_OK) << adjacent;
  for (const uintptr_t inside : {968, 1024, 1968, 2024, 2968, 3000})
    EXPECT_THAT(about(inside).message, testing::AllOf(HasSubstr("overlap"), HasSubstr("factors"))) << inside;
  EXPECT_EQ(about(0).message, "the table of factors is null");
  EXPECT_THAT(about(4004).message, HasSubstr("not aligned to 8"));
}

TEST(VariantFor, HoldsEachOperandToItsOwnAlignment) {
  const Program program{{{{4, 16, 8}}, {{4, 4, 4}}}};
  const auto chosen = [&](uintptr_t in, uintptr_t out, uintptr_t factors) {
    return variant_for(program, {address(in), address(out), nullptr, {address(factors)}});
  };
  EXPECT_EQ(chosen(36, 64, 136), 0U);
  EXPECT_EQ(chosen(32, 72, 128), 1U);
  EXPECT_EQ(chosen(32, 64, 132), 1U);
}

TEST(StoredAlignments, GiveTheFactorsTheInputsUpToTheSizeOfOne) {
  const auto stored = [](const char* name, const std::vector<int>& alignments) {
    Entry entry = sample_table::entry(name);
    entry.program->variants[0].alignments = alignments;
    return decode_table(encode_table({entry}), "a table")[0].program->variants[0].alignments;
  };
  EXPECT_EQ(stored("filter-f32-8", {16, 16, 8}), (std::vector{16, 16, 8}));
  EXPECT_EQ(stored("filter-f32-8-real", {16, 16, 4}), (std::vector{16, 16, 4}));
  EXPECT_EQ(stored("filter-f32-8", {4, 4, 8}), (std::vector{8, 4, 8}));
  EXPECT_EQ(stored("filter-f32-8", {4, 4, 4}), (std::vector{4, 4, 4}));
}

TEST(CheckEntryPoint, EachNamesTheOther) {
  EXPECT_THAT(thrown_by([] { check_entry_point(parse_workload("cfilter-f32-8"), false); }).message,
              testing::EndsWith("with fftune_execute_filter"));
  EXPECT_THAT(thrown_by([] { check_entry_point(parse_workload("c2c-f32-8"), true); }).message,
              testing::EndsWith("with fftune_execute"));
}

TEST(CheckOptions, ScaleMustBeFiniteInThePrecisionAndReservedWordsZero) {
  const auto refusal = [](const fftune_options& options, Precision precision) {
    return thrown_by([&] { check_options(options, precision); });
  };
  EXPECT_EQ(refusal({.scale = 1e300}, Precision::f64).status, FFTUNE_OK);
  EXPECT_THAT(refusal({.scale = 1e300}, Precision::f32).message, HasSubstr("finite f32"));
  EXPECT_THAT(refusal({.scale = NAN}, Precision::f64).message, HasSubstr("finite f64"));
  EXPECT_THAT(refusal({.on_demand = 4}, Precision::f32).message, HasSubstr("on_demand is 4"));
  EXPECT_THAT(refusal({.reserved = {0, 0, 1}}, Precision::f32).message, HasSubstr("reserved"));
}

TEST(LaunchArguments, FollowTheirRolesAndTheAlignment) {
  const Entry entry = sample_table::entry("r2c-f32-8-b3");
  EXPECT_EQ(variant_for(*entry.program, {address(32), address(8)}), 0U);
  EXPECT_EQ(variant_for(*entry.program, {address(8), address(32)}), 1U);
  EXPECT_EQ(entry.program->workspace_bytes(3), 3U * 512 + 256);
  const auto words = [&](size_t step) {
    return bind_arguments(entry.program->variants[0].steps[step], entry.workload, 0.5,
                          {address(16), address(32), address(257)}, address(64));
  };
  EXPECT_EQ(words(0), (ArgumentWords{16, 512 + 3 * 8, 64, 3}));
  EXPECT_EQ(words(1), (ArgumentWords{32, std::bit_cast<uint32_t>(0.5F), 7}));
}

TEST(CInterface, NullArgumentGivesAStatusAndItsName) {
  fftune_workload parsed{.nx = 8};
  fftune_table* table = nullptr;
  fftune_plan* plan = nullptr;
  const auto expect_refusal = [](fftune_status status, const std::string& name) {
    EXPECT_EQ(status, FFTUNE_ERROR_ARGUMENT) << name;
    EXPECT_THAT(fftune_last_error(), HasSubstr("`" + name + "` is null"));
  };
  expect_refusal(fftune_workload_parse(nullptr, &parsed), "name");
  expect_refusal(fftune_workload_parse("r2c-f32-8", nullptr), "out");
  expect_refusal(fftune_table_open(nullptr, &table), "path");
  expect_refusal(fftune_table_open_memory(nullptr, 0, &table), "data");
  expect_refusal(fftune_plan_create(nullptr, nullptr, nullptr, &plan), "workload");
  expect_refusal(fftune_plan_create(nullptr, &parsed, nullptr, nullptr), "out");
  expect_refusal(fftune_plan_create_named(nullptr, nullptr, nullptr, nullptr, &plan), "name");
  expect_refusal(fftune_plan_create_named(nullptr, "r2c-f32-8", nullptr, nullptr, nullptr), "out");
  expect_refusal(fftune_workload_arrays("r2c-f32-8", nullptr, 0, nullptr), "count");
  expect_refusal(fftune_execute(nullptr, nullptr, nullptr, nullptr, 0, nullptr), "plan");
}

TEST(CInterface, RefusesBadHooksAndNamesBeforeItSeeksAGpu) {
  fftune_plan* plan = nullptr;
  const fftune_hooks hooks{.middle = "value *= 2;"};
  EXPECT_EQ(fftune_plan_create_named(nullptr, "r2c-f32-8", &hooks, nullptr, &plan), FFTUNE_ERROR_ARGUMENT);
  EXPECT_THAT(fftune_last_error(), HasSubstr("needs a filter"));
  EXPECT_THAT([] { Plan::named(Table(), "r2c-f32-8-keep6"); },
              testing::ThrowsMessage<Error>(HasSubstr("-keep")));
}

TEST(CInterface, TellsTheArraysOfAName) {
  std::array<fftune_array, 3> arrays{};
  size_t count = 0;
  const char* name = "filter-f64-8x8-from3x5-keep4x2-b7";
  ASSERT_EQ(fftune_workload_arrays(name, arrays.data(), 2, &count), FFTUNE_OK);
  EXPECT_EQ(count, 3U);
  EXPECT_THAT(arrays[0].extents, testing::ElementsAre(7, 1, 1, 3, 5));
  EXPECT_THAT(arrays[1].strides, testing::ElementsAre(0, testing::_, 8, 2, 1));
  EXPECT_EQ(std::tuple(arrays[0].type, arrays[1].type, arrays[1].bytes),
            std::tuple(FFTUNE_TYPE_F64, FFTUNE_TYPE_C128, 8 * 16));
  EXPECT_EQ(arrays[2].bytes, 0) << "beyond the capacity";
}

TEST(CInterface, PlanWithoutAGpuIsAnError) {
  if (has_gpu()) GTEST_SKIP() << "needs a machine without a GPU";
  const std::string empty = encode_table({});
  EXPECT_THAT([&] { Plan(Table(empty.data(), empty.size()), workload("r2c-f32-8")); },
              testing::ThrowsMessage<Error>(HasSubstr("cannot find a GPU")));
}

}  // namespace
}  // namespace fftune
