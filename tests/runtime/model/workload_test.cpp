#include "runtime/model/workload.hpp"

#include <gmock/gmock.h>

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
                                                        {std::string(200, 'x'), "at most 128"}}) {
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

TEST(WorkloadStruct, ZeroMeansTheDefault) { EXPECT_EQ(from_c({.nx = 8}), parse_workload("r2c-f32-8")); }

TEST(WorkloadStruct, FieldOutOfRangeIsNamed) {
  const auto refusal = [](const fftune_workload& workload) {
    return thrown_by([&] { from_c(workload); }).message;
  };
  EXPECT_THAT(refusal({}), HasSubstr("nx is 0"));
  EXPECT_THAT(refusal({.kind = 4, .nx = 8}), HasSubstr("kind is 4"));
  EXPECT_THAT(refusal({.precision = -1, .nx = 8}), HasSubstr("precision is -1"));
  EXPECT_THAT(refusal({.nz = -2, .nx = 8}), HasSubstr("nz is -2"));
  EXPECT_THAT(refusal({.nx = 8, .inplace = 2}), HasSubstr("inplace is 2"));
  EXPECT_THAT(refusal({.nx = 8, .reserved = {0, 1}}), HasSubstr("reserved"));
}

}  // namespace
}  // namespace fftune
