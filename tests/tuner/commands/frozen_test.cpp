// The tables that ship.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>
#include <sstream>

#include "harness/audits/accuracy.hpp"
#include "kernels/staleness.hpp"
#include "probe/nvrtc.hpp"
#include "runtime/support/files.hpp"
#include "runtime/table/lookup.hpp"
#include "runtime/table/table_search.hpp"
#include "support/built.hpp"
#include "tuner/command.hpp"
#include "tuner/commands/files/inspect.hpp"
#include "tuner/workloads/workload_list.hpp"

namespace fftune {
namespace {

std::filesystem::path frozen(const std::string& name) { return in_source("plans_db/frozen") / name; }

void expect_plans_for(const std::string& card, const std::vector<std::string>& suites) {
  std::set<Workload> wanted;
  for (const Workload& workload : resolve_workloads(suites)) {
    wanted.insert(workload);
    if (!workload.is_filter()) wanted.insert(opposite(workload));
  }
  std::vector<Workload> held;
  for (const Entry& entry : read_table(frozen(card + ".fftune"))) {
    if (entry.program) held.push_back(entry.workload);
  }
  EXPECT_THAT(held, testing::UnorderedElementsAreArray(wanted));
}

// This is what checks a contributed table.
TEST(Frozen, EveryTableIsFromUnmarkedRunsAndLiesBesideItsListing) {
  const auto tables = tables_in(frozen(""));
  EXPECT_THAT(tables, testing::Contains(frozen("h100.fftune")));
  for (const std::filesystem::path& table : tables) {
    for (const Entry& entry : read_table(table)) {
      EXPECT_TRUE(!entry.evidence.rehearsed &&
                  entry.evidence.marks == (table == frozen("lean.fftune") ? "little workspace" : ""))
          << table << ": " << entry.name() << " is rehearsed or marked";
    }
    std::ostringstream listing;
    run_inspect(table, false, listing);
    const auto stored = std::filesystem::path(table).replace_extension("txt");
    EXPECT_TRUE(listing.str() == read_file(stored, kMaxTableBytes))
        << "write " << stored << " again with `fftune inspect`";
  }
}

TEST(Frozen, TheH100TableHoldsSevenSuitesAndTheirInverses) {
  expect_plans_for("h100", {"standard", "field", "complex", "batched", "filters", "kept", "walls"});
}

TEST(Frozen, TheH200TableHoldsTheStandardSuite) { expect_plans_for("h200", {"standard"}); }

TEST(Frozen, EveryTransformThatShipsHasAPlanThatTheDropInCanTake) {
  const Entries lean = read_table(frozen("lean.fftune"));
  for (const Entry& entry : read_table(frozen("h100.fftune"))) {
    const auto fits = [&](const Entry& one) {
      return one.workload == entry.workload && one.program &&
             holds_within(one, one.workload.batch, lean_workspace(one.workload));
    };
    const bool cufft_has_it = without_strides(entry.workload).plain();
    EXPECT_TRUE(!cufft_has_it || fits(entry) || std::ranges::any_of(lean, fits)) << entry.name();
  }
}

class FrozenSample : public CommandTest {
 protected:
  // Spread over the entries that this source and this NVRTC should give again.
  void SetUp() override {
    constexpr size_t kCount = 6;
    Entries fresh;
    for (const std::filesystem::path& table : tables_in(frozen(""))) {
      for (const Entry& entry : read_table(table)) {
        if (entry.program && entry.evidence.compiler == nvrtc_identity() && !is_stale(entry))
          fresh.push_back(entry);
      }
    }
    if (fresh.empty()) GTEST_SKIP() << "no frozen entry is fresh for this source and " << nvrtc_identity();
    for (size_t i = 0; i < fresh.size(); i += fresh.size() / kCount + 1) sample.push_back(fresh[i]);
  }

  Ran inspect(const std::string& flags) const {
    write_atomically(scratch / "sample.fftune", encode_table(sample));
    return fftune("inspect sample.fftune " + flags);
  }

  Entries sample;
};

TEST_F(FrozenSample, RebuildsIdentically) {
  const Ran ran = inspect("--rebuild");
  EXPECT_EQ(ran.code, 0);
  EXPECT_THAT(ran.out, testing::EndsWith(std::to_string(sample.size()) + " identical, 0 different\n"));
}

TEST_F(FrozenSample, RebuildingNoticesAnotherLaunchOrCubin) {
  sample = {sample.front(), sample.front()};
  sample[0].program->variants[0].steps[0].carveout = 37;
  sample[1].program->variants[0].steps[0].code = make_blob("another cubin");
  const Ran ran = inspect("--rebuild");
  EXPECT_EQ(ran.code, 1);
  EXPECT_THAT(ran.out, AllOf(testing::HasSubstr("other launches"), testing::HasSubstr("its cubins differ")));
}

TEST_F(FrozenSample, SourceIsWrittenForEachPassAndCompilesToItsCubin) {
  sample.resize(1);
  sample[0].gpu.name = "../A\ncard";
  ASSERT_EQ(inspect("--source kernels").code, 0);
  const std::vector<Step>& steps = sample[0].program->variants[0].steps;
  for (size_t p = 0; p < steps.size(); ++p) {
    const std::string source = bytes_of(fmt::format("kernels/{}.pass{}.-A-card.cu", sample[0].name(), p + 1));
    EXPECT_THAT(source,
                AllOf(testing::HasSubstr(sample[0].evidence.recipe), testing::HasSubstr("// Stage 1 of")));
    EXPECT_TRUE(compile_cubin(source, sample[0].gpu.architecture) == *steps[p].code);
  }
}

TEST(Frozen, TheTablesTakeAtMost20Megabytes) {
  EXPECT_LE(
      file_size(frozen("h100.fftune")) + file_size(frozen("h200.fftune")) + file_size(frozen("lean.fftune")),
      20'000'000);
}

}  // namespace
}  // namespace fftune
