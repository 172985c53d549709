// What a workload makes of hooks and their operands, before any compiler sees them.
#include <gmock/gmock.h>

#include "runtime/launch/arguments.hpp"
#include "support/messages.hpp"

namespace fftune {
namespace {

using testing::HasSubstr;

Workload scaling(const std::string& name = "filter-f32-4x6", const std::string& middle = "value *= t;") {
  return parse_workload(name, {{"value = u;", middle, "w = value;"}, {{"u"}, {"t"}, {"w"}}});
}

std::string complaint_about(const char* name, const Hooks& hooks) {
  const Thrown thrown = thrown_by([&] { parse_workload(name, hooks); });
  EXPECT_EQ(thrown.status, FFTUNE_ERROR_ARGUMENT) << thrown.message;
  return thrown.message;
}

TEST(Hooks, OneCharacterOrOneStrideMakesAnotherWorkload) {
  const Workload first = scaling();
  EXPECT_THAT(to_string(first), testing::MatchesRegex("filter-f32-4x6-code[0-9a-f]+"));
  Hooks strided = *first.code, wide = *first.code;
  strided.operands[1].strides = Extents5{0, 0, 0, 0, 1};
  wide.operands[1].precision = Precision::f64;
  for (const Workload& other :
       {scaling("filter-f32-4x6", "value *=  t;"), with_hooks(first, strided), with_hooks(first, wide)}) {
    EXPECT_NE(other, first);
    EXPECT_NE(to_string(other), to_string(first));
  }
  EXPECT_EQ(scaling(), first);
}

TEST(Hooks, AWorkloadIsOneLineWhateverItsCodeHolds) {
  const Workload workload = scaling("filter-f32-4x6-b3", "// \"é\" </script> \\ \r\n\tvalue *= t;");
  EXPECT_EQ(to_line(workload).find_first_of("\r\n"), std::string::npos);
  EXPECT_EQ(parse_workload(to_line(workload)), workload);
  EXPECT_EQ(known_workload(to_string(workload)), std::nullopt) << "a name alone has no code";
}

TEST(Hooks, BadOperandsAreRefusedByName) {
  const auto about = [](const Declared& operand, const char* after = "w = value * a;") {
    return complaint_about("c2c-f32-4x6", {{"", "", after}, {{"w"}, operand}});
  };
  for (const char* reserved : {"value", "kx", "Real", "float", "exp"})
    EXPECT_THAT(about({reserved}), HasSubstr("is reserved")) << reserved;
  for (const char* bad : {"", "2a", "_a", "a b", "a);", "é"})
    EXPECT_THAT(about({bad}), HasSubstr("must be a letter")) << bad;
  EXPECT_THAT(about({"w"}), HasSubstr("two operands have the name w"));
  EXPECT_THAT(about({"b"}, "w = value; // b"), HasSubstr("no hook names the operand b"));
  EXPECT_THAT(about({.name = "a", .on_host = true}, "w = a = value;"), HasSubstr("cannot be assigned"));
  EXPECT_THAT(about({.name = "a", .strides = Extents5{0, 0, 0, 0, 1}}, "w = a += value;"),
              HasSubstr("a is written, so it can neither broadcast"));
  EXPECT_THAT(about({.name = "a", .strides = Extents5{0, 0, 0, -6, 1}}), HasSubstr("negative stride"));
  EXPECT_THAT(about({"a"}, "value = w == a;"), HasSubstr("assigns no operand"));
}

TEST(Hooks, LimitsAreStated) {
  EXPECT_THAT(complaint_about("c2c-f32-8", {{std::string(kMaxHookBytes + 1, ';')}}), HasSubstr("16 KiB"));
  EXPECT_THAT(complaint_about("c2c-f32-8", {{";"}, std::vector(kMaxDeclared + 1, Declared{"a"})}),
              HasSubstr("more than 24 operands"));
  EXPECT_THAT(complaint_about("cfilter-f32-8-fields10", {{"", ";"}}), HasSubstr("9"));
}

TEST(Hooks, NamesThatTheirHooksDoNotSuitAreRefused) {
  EXPECT_THAT(complaint_about("filter-f32-8-real", {{"", ";"}}), HasSubstr("without -real"));
  EXPECT_THAT(complaint_about("filter-f32-8-fields3", {{";"}}), HasSubstr("-fields needs"));
  EXPECT_THAT(complaint_about("c2c-f32-8-inplace", {{";"}}), HasSubstr("-inplace needs"));
}

TEST(Hooks, AWrittenArrayMayOverlapAnotherOnlyByBeingIt) {
  const Workload workload = scaling("filter-f32-6");  // u and w have 24 bytes, and t has 16
  const std::vector<Operand> operands = operands_of_call(workload);
  const auto about = [&](const std::vector<uintptr_t>& addresses) {
    std::vector<void*> pointers;
    for (const uintptr_t address : addresses) pointers.push_back(reinterpret_cast<void*>(address));
    const Thrown thrown = thrown_by(
        [&] { check_buffers(workload, operands, buffers_of_call(operands, pointers, nullptr), 0, 0); });
    return thrown.status == FFTUNE_OK ? "" : thrown.message;
  };
  EXPECT_EQ(about({1000, 2000, 1000}), "");
  EXPECT_EQ(about({1000, 1004, 3000}), "");
  EXPECT_THAT(about({1000, 2000, 1004}), HasSubstr("u and the 24 bytes of w overlap"));
  EXPECT_THAT(about({1000, 2000, 2000}), HasSubstr("t and the 24 bytes of w overlap"));
  EXPECT_EQ(about({1000, 2000}), "the call has 2 operands and the plan takes 3: u, t, w");
}

}  // namespace
}  // namespace fftune
