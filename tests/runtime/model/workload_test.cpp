#include "runtime/model/workload.hpp"

#include <gmock/gmock.h>

#include "runtime/sample_table.hpp"
#include "support/messages.hpp"

namespace fftune {
namespace {

using testing::HasSubstr;

TEST(WorkloadName, HoldsEveryField) {
  EXPECT_EQ(parse_workload("c2r-f64-2x3x5-b7-inplace"),
            (Workload{Kind::c2r, Precision::f64, 2, 3, 5, 7, true}));
  EXPECT_EQ(parse_workload("ic2c-f32-9"), (Workload{Kind::ic2c, Precision::f32, 1, 1, 9}));
}

TEST(WorkloadName, DropsLeadingOnesAndABatchOfOne) {
  EXPECT_EQ(to_string(parse_workload("r2c-f32-1x1x8-b1")), "r2c-f32-8");
  EXPECT_EQ(to_string(parse_workload("c2c-f32-4x1x1-b2")), "c2c-f32-4x1x1-b2");
}

TEST(WorkloadName, ErrorNamesTheFaultyPart) {
  for (const auto& [text, cause] :
       std::vector<std::pair<std::string, std::string>>{{"", "expected KIND"},
                                                        {"r2c-f32-8-inplace-b2", "expected KIND"},
                                                        {"dct-f32-8", "the kind is 'dct'"},
                                                        {"r2c-f16-8", "the precision is 'f16'"},
                                                        {"r2c-f32-2x2x2x2", "4 axes"},
                                                        {"r2c-f32-8x0x8", "ny is 0"},
                                                        {"r2c-f32-8x", "nx is ''"},
                                                        {"r2c-f32-8-b0", "the batch is 0"},
                                                        {"r2c-f32-99999999999999999999", "whole number"},
                                                        {"r2c-f32-4294967296x4294967296", "2^40"},
                                                        {std::string(225, 'x'), "at most 224"}}) {
    const std::string name = text;
    const Thrown thrown = thrown_by([&] { parse_workload(name); });
    EXPECT_EQ(thrown.status, FFTUNE_ERROR_ARGUMENT) << name;
    EXPECT_THAT(thrown.message, HasSubstr(cause));
  }
}

TEST(WorkloadLayout, RealRowsArePaddedOnlyInPlace) {
  const Workload apart = parse_workload("r2c-f32-3x5-b2");
  EXPECT_EQ(apart.bytes(apart.input()), 2U * 3 * 5 * 4);
  EXPECT_EQ(apart.bytes(apart.output()), 2U * 3 * 3 * 8);
  const Workload together = parse_workload("c2r-f64-3x4-inplace");
  EXPECT_EQ(together.output().used, 4);
  EXPECT_EQ(together.output().pitch, 6);
}

TEST(WorkloadName, HasOneSpellingWhichTheStructCarries) {
  for (const auto& [given, canonical] : std::vector<std::pair<std::string, std::string>>{
           {"filter-f32-8x9-from4x9-real-b2-inplace", "filter-f32-8x9-from4x9-real-b2-inplace"},
           {"cfilter-f64-1x8x9-from1x1x3", "cfilter-f64-8x9-from1x3"},
           {"filter-f32-8x9-from8x9", "filter-f32-8x9"},
           {"c2c-f32-20x30-b5-in1x150x5-out1x150x5", "c2c-f32-20x30-b5-in1x150x5-out1x150x5"},
           {"r2c-f32-4x6-b2-in24x6x1-out16x4x1", "r2c-f32-4x6-b2"},
           {"r2c-f32-4x6-b2-in32x8x1-out16x4x1-inplace", "r2c-f32-4x6-b2-inplace"},
           {"r2c-f32-4x6-b2-in32x8x1", "r2c-f32-4x6-b2-in32x8x1"},
           {"r2c-f32-16-b9-in4x1", "r2c-f32-16-b9-in4x1"},
           {"c2c-f32-4x6-in999x6x1", "c2c-f32-4x6"},
           {"c2c-f32-4x6-out0x7x1", "c2c-f32-4x6-out28x7x1"},
           {"c2c-f32-1x6-b2-in20x7x3", "c2c-f32-6-b2-in20x3"},
           {"c2c-f32-4x1x6-in0x7x3x1", "c2c-f32-4x1x6-in28x7x7x1"},
           {"c2c-f32-4x1-in0x7x3", "c2c-f32-4x1-in28x7x1"}}) {
    const Workload workload = parse_workload(given);
    EXPECT_EQ(to_string(workload), canonical);
    EXPECT_EQ(parse_workload(canonical), workload);
    EXPECT_EQ(from_c(to_c(workload)), workload);
  }
}

TEST(WorkloadName, SaysWhatTheStructCannot) {
  for (const char* name :
       {"r2c-f32-8x9-from4x9", "c2r-f64-8x9-from3x3-keep4x5-adjoint-b2", "ic2c-f32-8-keep7",
        "filter-f32-8x9-keep8x1-real-inplace", "r2c-f32-8-adjoint-b2-in1x2"}) {
    const Workload workload = parse_workload(name);
    EXPECT_EQ(to_string(workload), name);
    EXPECT_THAT(thrown_by([&] { to_c(workload); }).message, HasSubstr("fftune_plan_create_named"));
  }
  EXPECT_EQ(parse_workload("r2c-f32-1x8x9-from1x8x9-keep1x8x5-inplace"),
            parse_workload("r2c-f32-8x9-inplace"));
}

TEST(WorkloadName, HasOneSpellingOfABasis) {
  for (const auto& [given, canonical] : std::vector<std::pair<std::string, std::string>>{
           {"r2r-f32-4x5x6-dct1xdst4xdct3-from2x5x6-keep4x5x3-b2", ""},
           {"r2r-f64-4x6-dst1xdct2-b2-in64x8x1-out64x8x1-inplace", ""},
           {"filter-f32-4x6-fftxdst2-keep2x6", ""},
           {"r2r-f32-1x1x8-dct2xdst3xdct4", ""},
           {"filter-f32-1x8-fftxdct2", ""},
           {"filter-f32-1x8x8-fftxdct2xfft", "filter-f32-8x8-dct2xfft"},
           {"filter-f32-4x6-fftxfft-real", "filter-f32-4x6-real"},
           {"filter-f32-4x6-fftxdst2-keep3x6", "filter-f32-4x6-fftxdst2"}})
    EXPECT_EQ(to_string(parse_workload(given)), canonical.empty() ? given : canonical);
  EXPECT_THAT(thrown_by([] { to_c(parse_workload("r2r-f32-8-dct2")); }).message,
              HasSubstr("fftune_plan_create_named"));
}

TEST(WorkloadName, RefusesABasisThatDoesNotFit) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"r2r-f32-8", "a cosine or a sine for each axis"},
           {"r2r-f32-8x8-dct2xfft", "a cosine or a sine for each axis"},
           {"r2r-f32-8x8-dct2", "the basis is 'dct2'"},
           {"r2r-f32-8-dct2xdct2", "for each axis"},
           {"r2r-f32-8-dct5", "dct1 to dct4"},
           {"r2r-f32-8x8-dct2x", "the basis is"},
           {"r2r-f32-1x8-dct1xdct1", "at least 2"},
           {"r2r-f32-8-b2-dct2", "expected KIND"},
           {"r2r-f32-8-dct2-real", "only the kinds filter"},
           {"r2r-f32-8-dct2-adjoint", "only for r2c and c2r"},
           {"r2r-f32-8-dct2-keep9", "along x is 9"},
           {"r2r-f32-8-dct2-keep4-inplace", "no -inplace"},
           {"r2c-f32-8x8-dct2xfft", "only the kinds r2r and filter"},
           {"cfilter-f32-8-dct2-real", "only the kinds r2r and filter"},
           {"filter-f32-8-dct2", "add -real"},
           {"filter-f32-8x8-fftxdct2-keep6x8", "along y is 6"}}) {
    const std::string name = text;
    EXPECT_THAT(thrown_by([&] { parse_workload(name); }).message, HasSubstr(cause)) << name;
  }
}

TEST(WorkloadName, RefusesWhatNoPlanCouldServe) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"filter-f32-8x8-from9x8", "along y is 9"},
           {"filter-f32-8x8-from0x8", "at least 1"},
           {"filter-f32-8x8-from4", "must have 2 numbers"},
           {"filter-f32-8-in16x2", "no strides"},
           {"r2c-f32-8-real", "only the kinds filter"},
           {"r2c-f32-8-from9", "'r2c-f32-8-from9': in -from, the data's length along x is 9"},
           {"r2c-f32-8x8-keep0x2", "'r2c-f32-8x8-keep0x2': -keep is '0x2'"},
           {"r2c-f32-8x8-keep8x6",
            "in -keep, the count of modes along x is 6; it must be from 1 to the spectrum's, 5"},
           {"cfilter-f32-8x8-keep9x8", "along y is 9"},
           {"c2c-f32-8x8-keep4", "must have 2 numbers"},
           {"c2c-f32-8-keep4-inplace", "no -inplace"},
           {"c2r-f32-8-from4-out0x2", "no strides"},
           {"c2c-f32-8-adjoint", "only for r2c and c2r"},
           {"r2c-f32-8-adjoint-inplace", "out of place"},
           {"c2c-f32-8x8-in8x1", "must have 3 numbers"},
           {"c2c-f32-8-in0x0", "at least 1"},
           {"c2c-f32-8-b2-in0x1", "batch stride is 0"},
           {"c2c-f32-8x8-in64x1x8", "y stride is 1"},
           {"c2c-f32-8x8-in0x17x2", "multiple of its x stride"},
           {"c2c-f32-8-b2-out4x1", "overlap"},
           {"c2c-f32-8-b6-out1x5", "overlap"},
           {"c2c-f32-8-in1x9223372036854775807", "2^40"},
           {"c2c-f32-4x8-in0x9x1-inplace", "same strides"},
           {"r2c-f32-8-b2-in1x2-out1x2-inplace", "in place"}}) {
    const std::string name = text;
    EXPECT_THAT(thrown_by([&] { parse_workload(name); }).message, HasSubstr(cause)) << name;
  }
}

TEST(WorkloadName, ThatTheFirstReleaseCannotReadMakesATableVersion2) {
  for (const char* name : {"filter-f32-8x8-from4x4-real", "c2c-f32-8-b2-in1x2", "r2c-f32-8-keep2",
                           "c2c-f32-8-from2", "c2r-f32-8-adjoint"}) {
    const std::string bytes = encode_table({sample_table::won_by_cufft(name)});
    EXPECT_EQ(bytes[8], 2) << name;
    EXPECT_EQ(decode_table(bytes, "").at(0).name(), name);
  }
}

TEST(WorkloadLayout, StridesAreToldForEveryWorkload) {
  const Workload in_place = parse_workload("c2r-f32-3x4x6-b2-inplace");
  EXPECT_EQ(in_place.input_strides(), (Strides{48, 16, 4, 1}));
  EXPECT_EQ(in_place.output_strides(), (Strides{96, 32, 8, 1}));
  const Workload filter = parse_workload("filter-f32-8x8x8-from2x3x4-real-inplace");
  EXPECT_EQ(filter.output_strides(), (Strides{24, 12, 4, 1}));
  EXPECT_EQ(filter.bytes(filter.input()), 24U * 4);
  EXPECT_EQ(filter.bytes(filter.factors()), 8U * 8 * 5 * 4);
}

TEST(Operands, OfATransformAreItsTwoSides) {
  const Workload window = parse_workload("r2c-f32-3x4-b2-in100x10x2");
  const std::vector<Operand> operands = window.operands();
  ASSERT_EQ(operands.size(), 2U);
  EXPECT_EQ(std::tuple(operands[kInput].access, operands[kInput].element_bytes(), operands[kInput].bytes),
            std::tuple(Access::read, 4, 127U * 4));
  EXPECT_EQ(std::tuple(operands[kOutput].access, operands[kOutput].array, operands[kOutput].element_bytes()),
            std::tuple(Access::write, kOutput, 8));
  EXPECT_EQ(operands[kOutput].extents, (std::array<int64_t, 4>{2, 1, 3, 3}));
  EXPECT_EQ(window.traffic(), 24U * 4 + 18 * 8);
  EXPECT_EQ(window.legs(), std::vector{parse_workload("r2c-f32-3x4-b2")});
}

TEST(Operands, OfAFilterEndWithATableThatTheItemsShare) {
  const Workload filter = parse_workload("filter-f64-4x8-from2x3-real-b5-inplace");
  const std::vector<Operand> operands = filter.operands();
  ASSERT_EQ(operands.size(), 3U);
  EXPECT_EQ(operands[kInput].access, Access::update);
  EXPECT_EQ(operands[kOutput].array, kInput);
  EXPECT_FALSE(operands[kInput].shared());
  EXPECT_TRUE(operands[kFactors].shared());
  EXPECT_EQ(filter.traffic(), (2U * 30 + 20) * 8);
  EXPECT_EQ(filter.legs(), (std::vector{parse_workload("r2c-f64-4x8-b5"), parse_workload("c2r-f64-4x8-b5")}));
}

TEST(WorkloadLayout, ASideEndsAtItsLastValue) {
  const Workload window = parse_workload("r2c-f32-3x4-b2-in100x10x2-out1x6x2");
  EXPECT_EQ(window.bytes(window.input()), (100U + 20 + 6 + 1) * 4);
  EXPECT_EQ(window.bytes(window.output()), 18U * 8);
  const Workload together = parse_workload("r2c-f32-3x4-in0x10x1-out0x5x1-inplace");
  EXPECT_EQ(together.bytes(together.input()), 13U * 8);
  EXPECT_EQ(together.bytes(together.output()), 13U * 8);
}

TEST(WorkloadLayout, AnotherBatchKeepsTheStridesOrDoesNotExist) {
  const Workload fields = parse_workload("c2c-f32-8-b5-in1x5-out1x5");
  EXPECT_EQ(fields.with_batch(4), parse_workload("c2c-f32-8-b4-in1x5-out1x5"));
  EXPECT_EQ(fields.with_batch(1), parse_workload("c2c-f32-8-in1x5-out1x5"));
  EXPECT_EQ(fields.with_batch(6), std::nullopt);
}

TEST(WorkloadStruct, KeepsItsReleasedSize) { EXPECT_EQ(sizeof(fftune_workload), 128U); }

TEST(WorkloadStruct, ZeroMeansTheDefault) { EXPECT_EQ(from_c({.nx = 8}), parse_workload("r2c-f32-8")); }

TEST(WorkloadStruct, FieldOutOfRangeIsNamed) {
  const auto refusal = [](const fftune_workload& workload) {
    return thrown_by([&] { from_c(workload); }).message;
  };
  EXPECT_THAT(refusal({}), HasSubstr("nx is 0"));
  EXPECT_THAT(refusal({.kind = 6, .nx = 8}), HasSubstr("kind is 6"));
  EXPECT_THAT(refusal({.precision = -1, .nx = 8}), HasSubstr("precision is -1"));
  EXPECT_THAT(refusal({.nz = -2, .nx = 8}), HasSubstr("nz is -2"));
  EXPECT_THAT(refusal({.nx = 8, .inplace = 2}), HasSubstr("inplace is 2"));
  EXPECT_THAT(refusal({.nx = 8, .reserved = {0, 0, 0, 0, 0, 0, 0, 0, 0, 1}}), HasSubstr("reserved"));
}

}  // namespace
}  // namespace fftune
