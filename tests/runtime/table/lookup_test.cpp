#include "runtime/table/lookup.hpp"

#include <gmock/gmock.h>

#include "runtime/sample_table.hpp"

namespace fftune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Each match as its position in `entries` and its source, best first.
std::vector<std::pair<int, fftune_source>> ranking(const Entries& entries, const std::string& workload) {
  std::vector<std::pair<int, fftune_source>> ranked;
  for (const Match& match :
       look_up(entries, parse_workload(workload), sample_table::kGpu, 4096, true).matches) {
    ranked.emplace_back(match.entry - entries.data(), match.source);
  }
  return ranked;
}

std::string miss(const Entries& entries, const std::string& workload = "r2c-f32-8", int shared_bytes = 4096) {
  const Lookup lookup = look_up(entries, parse_workload(workload), sample_table::kGpu, shared_bytes, false);
  return lookup.matches.empty() && lookup.misses.size() == 1 ? lookup.misses[0] : "not one miss";
}

TEST(PlanLookup, PrefersTunedThenAnotherModelThenANearBatchThenAFarBatchThenRehearsed) {
  Entries entries{sample_table::entry("r2c-f32-8-b8"),
                  sample_table::entry("r2c-f32-8-b8", {"Older", 80, 108, 1}),
                  sample_table::entry("r2c-f32-8"), sample_table::entry("r2c-f32-8-b16"),
                  sample_table::entry("r2c-f32-8-b8")};
  entries[0].evidence.rehearsed = true;
  EXPECT_THAT(ranking(entries, "r2c-f32-8-b8"),
              ElementsAre(std::pair(4, FFTUNE_SOURCE_TUNED), std::pair(1, FFTUNE_SOURCE_COMPATIBLE),
                          std::pair(3, FFTUNE_SOURCE_COMPATIBLE), std::pair(2, FFTUNE_SOURCE_COMPATIBLE),
                          std::pair(0, FFTUNE_SOURCE_REHEARSED)));
}

TEST(PlanLookup, SliceOfTheSameCardIsOnlyCompatible) {
  GpuModel slice = sample_table::kGpu;
  slice.multiprocessors /= 2;
  EXPECT_THAT(ranking({sample_table::entry("r2c-f32-8", slice)}, "r2c-f32-8"),
              ElementsAre(std::pair(0, FFTUNE_SOURCE_COMPATIBLE)));
}

TEST(PlanLookup, PlanOnDemandComesBeforeOneTunedForAnotherBatch) {
  Entries entries{sample_table::entry("r2c-f32-8-b17"), sample_table::entry("r2c-f32-8-b8"),
                  sample_table::entry("r2c-f32-8-b16")};
  entries[1].evidence.on_demand = true;
  EXPECT_THAT(ranking(entries, "r2c-f32-8-b8"),
              ElementsAre(std::pair(1, FFTUNE_SOURCE_ON_DEMAND), std::pair(2, FFTUNE_SOURCE_COMPATIBLE),
                          std::pair(0, FFTUNE_SOURCE_COMPATIBLE)));
}

TEST(PlanLookup, WinOfCufftAtANearerBatchComesFirstButOnlyOnItsOwnModel) {
  Entries entries{sample_table::entry("r2c-f32-8"), sample_table::won_by_cufft("r2c-f32-8-b64")};
  EXPECT_EQ(ranking(entries, "r2c-f32-8-b64").front(), std::pair(1, FFTUNE_SOURCE_TUNED));
  EXPECT_EQ(ranking(entries, "r2c-f32-8-b16").front(), std::pair(1, FFTUNE_SOURCE_COMPATIBLE));
  EXPECT_EQ(ranking(entries, "r2c-f32-8-b4").front(), std::pair(0, FFTUNE_SOURCE_COMPATIBLE));
  entries[1].gpu.name = "Other";
  EXPECT_THAT(miss({entries[1]}, "r2c-f32-8-b64"), HasSubstr("cuFFT won there"));
}

TEST(PlanLookup, AStridedEntryServesOtherBatchesOnlyWithItsOwnStrides) {
  const Entries entries{sample_table::entry("c2c-f32-8-b5-in1x5-out1x5"),
                        sample_table::entry("c2c-f32-8-in0x5-out0x5")};
  const auto compatible = [](int position) { return std::pair(position, FFTUNE_SOURCE_COMPATIBLE); };
  EXPECT_THAT(ranking(entries, "c2c-f32-8-b4-in1x5-out1x5"), ElementsAre(compatible(0)));
  EXPECT_THAT(ranking(entries, "c2c-f32-8-b2-in40x5-out40x5"), ElementsAre(compatible(1)));
  EXPECT_THAT(ranking(entries, "c2c-f32-8-in0x5-out0x5"),
              ElementsAre(std::pair(1, FFTUNE_SOURCE_TUNED), compatible(0)));
  EXPECT_THAT(miss(entries, "c2c-f32-8-b4-in1x4-out1x4"), HasSubstr("no entry has"));
  EXPECT_THAT(miss({sample_table::entry("filter-f32-8-from4")}, "filter-f32-8"), HasSubstr("no entry has"));
}

TEST(PlanLookup, MissesWithoutEntries) { EXPECT_THAT(miss({}), HasSubstr("no entry has")); }

TEST(PlanLookup, MissesAnotherKindPrecisionShapeOrPlacement) {
  for (const char* other : {"c2r-f32-8", "r2c-f64-8", "r2c-f32-8x1", "r2c-f32-8-inplace"}) {
    EXPECT_THAT(miss({sample_table::entry(other)}), HasSubstr("no entry has")) << other;
  }
}

TEST(PlanLookup, MissesAnotherMajorOrALaterMinorArchitecture) {
  for (const int architecture : {75, 89, 90}) {
    EXPECT_THAT(miss({sample_table::entry("r2c-f32-8", {"Other", architecture, 1, 1})}),
                HasSubstr("another architecture"));
  }
}

TEST(PlanLookup, MissesARehearsedEntryUnlessAdmitted) {
  Entry entry = sample_table::entry("r2c-f32-8");
  entry.evidence.rehearsed = true;
  EXPECT_THAT(miss({entry}), HasSubstr("is rehearsed"));
}

TEST(PlanLookup, MissesWhatCannotBeLaunched) {
  const Entries entries{sample_table::entry("r2c-f32-8")};
  EXPECT_THAT(miss(entries, "r2c-f32-8", 4095), HasSubstr("4096 bytes of shared memory"));
  EXPECT_THAT(miss(entries, "r2c-f32-8-b268435456"), HasSubstr("more blocks"));
}

}  // namespace
}  // namespace fftune
