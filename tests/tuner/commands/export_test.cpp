#include "tuner/commands/files/export.hpp"

#include <gmock/gmock.h>

#include <sstream>

#include "reports/report.hpp"
#include "runtime/support/files.hpp"
#include "support/messages.hpp"
#include "support/records.hpp"
#include "support/scratch.hpp"
#include "tuner/commands/files/inspect.hpp"
#include "tuner/commands/files/merge.hpp"

namespace fftune {
namespace {

using namespace sample;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Strings = std::vector<std::string>;

class Export : public testing::Test {
 protected:
  Strings recipes() {
    Strings list;
    for (const Entry& entry : entries_to_export(options, log)) list.push_back(entry.evidence.recipe);
    return list;
  }

  std::string exported() {
    run_export(options, log);
    return read_file(options.output, kMaxTableBytes);
  }

  std::string listing(bool json) {
    exported();
    std::ostringstream out;
    run_inspect(options.output, json, out);
    return out.str();
  }

  Scratch scratch;
  ExportOptions options{.db = scratch / "a.db", .output = scratch / "plans.fftune"};
  Store store{options.db, Store::Access::write};
  std::ostringstream log;
};

TEST_F(Export, TheTableHoldsTheValidatedCubinAndNoTraceOfTheRun) {
  const auto begun = add_run(store, run(), {tuned("a", 2, 5)});
  EXPECT_THAT(exported(), AllOf(Not(HasSubstr(begun.id)), Not(HasSubstr(begun.started.substr(0, 10)))));
  const Entry entry = read_table(options.output).at(0);
  EXPECT_EQ(*entry.program->variants.at(0).steps.at(0).code, "cubin of a");
  EXPECT_TRUE(entry.evidence.stale) << "no recipe gives that cubin";
}

TEST_F(Export, ShardsMergedInEitherOrderGiveTheSameBytes) {
  add_run(store, run(), {tuned("a", 2, 4), tuned("b", 1, 4, kInverse)});
  {
    Store other(scratch / "b.db", Store::Access::write);
    add_run(other, run(), {tuned("tie", 3, 6)});
    add_run(other, run("tune", kOtherGpu), {tuned("c", 1, 4)});
  }
  run_merge(scratch / "ab.db", {scratch / "a.db", scratch / "b.db"}, log);
  run_merge(scratch / "ba.db", {scratch / "b.db", scratch / "a.db", scratch / "b.db"}, log);
  options.db = scratch / "ab.db";
  const std::string first = exported();
  options.db = scratch / "ba.db";
  EXPECT_EQ(exported(), first);
  EXPECT_EQ(read_table(options.output).size(), 3);
}

TEST_F(Export, WhatOnlyANewerFftuneKnowsIsMergedAndLeftOutAloud) {
  add_run(store, run(), {tuned("older", 3, 4)});
  add_run(store, run(),
          {tuned("feature", 1, 4), tuned("role", 1, 4, kInverse), tuned("name", 1, 4, {.nx = 8})});
  const auto count = [](const std::filesystem::path& db, const std::string& sql) {
    const sqlite::Database database(db, /*create=*/false);
    sqlite::Statement rows(database, sql);
    return rows.step() ? rows.integer() : 0;
  };
  count(options.db,
        R"(UPDATE results SET program = replace(program, 'launch', 'teleport') WHERE recipe = 'feature')");
  count(options.db,
        R"(UPDATE results SET program = replace(program, '"role":1', '"role":99') WHERE recipe = 'role')");
  count(options.db, "UPDATE results SET workload = 'dct-f16-8' WHERE recipe = 'name'");
  run_merge(scratch / "all.db", {options.db}, log);
  options.db = scratch / "all.db";
  EXPECT_EQ(count(options.db, "SELECT count(*) FROM results WHERE status = 'tuned'"), 4);

  exported();
  EXPECT_EQ(read_table(options.output).at(0).evidence.recipe, "older");
  EXPECT_THAT(log.str(),
              AllOf(HasSubstr("1 entry"), HasSubstr("left out dct-f16-8: it needs a newer fftune"),
                    HasSubstr("64x64x64 on Test GPU: untuned: its plan needs a newer fftune, which "
                              "knows the argument role 99")));
  std::ostringstream report;
  run_report({.db = options.db}, report);
  EXPECT_THAT(report.str(), AllOf(HasSubstr("in words: older"), HasSubstr("c2r-f64-64x64x64")));
}

TEST_F(Export, AMergeWithAMissingShardWritesNothing) {
  EXPECT_THROW(run_merge(scratch / "all.db", {options.db, scratch / "absent.db"}, log), Failure);
  EXPECT_FALSE(std::filesystem::exists(scratch / "all.db"));
}

TEST_F(Export, WarmIsPreferredToColdUnlessColdIsAskedFor) {
  auto cold = run();
  cold.objective = "cold";
  add_run(store, run(), {tuned("warm", 3, 4)});
  add_run(store, cold, {tuned("cold", 1, 4), tuned("only cold", 1, 4, kInverse)});
  EXPECT_EQ(recipes(), (Strings{"warm", "only cold"}));
  options.objective = "cold";
  EXPECT_EQ(recipes(), (Strings{"cold", "only cold"}));
}

TEST_F(Export, MarkedRunsAreLeftOutAloudAndNeverDisplaceCleanOnes) {
  auto limited = run();
  limited.limits = "rtx5090";
  add_run(store, run(),
          {tuned("clean", 3, 4), {.workload = {.nx = 8}, .status = Status::failed, .note = "too big"}});
  add_run(store, limited, {tuned("marked", 1, 4), tuned("only marked", 1, 4, kInverse)});
  exported();
  EXPECT_EQ(recipes(), Strings{"clean"});
  EXPECT_THAT(log.str(),
              AllOf(HasSubstr("c2r-f64-64x64x64 on Test GPU: its run is marked (held to rtx5090"),
                    HasSubstr("r2c-f32-8 on Test GPU: failed: too big"), Not(HasSubstr("32x32x32"))));
  options.include_marked = true;
  EXPECT_EQ(recipes(), (Strings{"clean", "only marked"}));
  EXPECT_THAT(listing(false), HasSubstr("held to rtx5090 limits"));
}

TEST_F(Export, FiltersSelectByGpuAndWorkload) {
  add_run(store, run(), {tuned("a", 1, 2), tuned("b", 1, 2, kInverse)});
  add_run(store, run("tune", kOtherGpu), {tuned("c", 1, 2)});
  options.workloads = {"32x32x32"};
  EXPECT_EQ(recipes(), (Strings{"c", "a"}));
  options.gpus = {"test gpu"};
  EXPECT_EQ(recipes(), Strings{"a"});
  options.gpus.emplace_back("B300");
  EXPECT_THAT(thrown_by([&] { exported(); }).message, HasSubstr("it holds Other card, Test GPU"));
}

TEST_F(Export, NeitherAnOlderTableNorTheDatabaseIsOverwrittenInError) {
  write_atomically(options.output, "older");
  EXPECT_THAT(thrown_by([&] { exported(); }).message, HasSubstr("no winner to export"));
  EXPECT_EQ(read_file(options.output, 100), "older");
  add_run(store, run(), {tuned("a", 1, 2)});
  std::filesystem::copy(options.db, scratch / "other.db");
  for (const char* name : {"a.db", "other.db"}) {
    options.output = scratch / name;
    EXPECT_THAT(thrown_by([&] { exported(); }).message, HasSubstr("this is a database"));
  }
}

TEST_F(Export, WithNothingToExportTheAdviceFitsTheCause) {
  const auto advice = [&] { return thrown_by([&] { exported(); }).message; };
  EXPECT_THAT(advice(), HasSubstr("tune first"));
  add_run(store, run(), {});
  EXPECT_THAT(advice(), HasSubstr("empty shard"));
  add_run(store, run(), {{.workload = kForward}});
  EXPECT_THAT(advice(), HasSubstr("again with more time"));
  add_run(store, run(), {{.workload = kForward, .status = Status::failed}});
  EXPECT_THAT(advice(), HasSubstr("the reasons are above"));
}

TEST_F(Export, ARunMarkedForHeatSaysSo) {
  auto hot = add_run(store, run(), {tuned("a", 1, 2)});
  hot.shared = true;
  hot.notes = kHotNote;
  store.record(hot);
  options.include_marked = true;
  EXPECT_EQ(entries_to_export(options, log).at(0).evidence.marks, "hot GPU");
}

TEST_F(Export, ARehearsedEntryShowsNoTimeAndYieldsToAMeasuredOne) {
  auto rehearsal = run();
  rehearsal.rehearsed = true;
  add_run(store, rehearsal, {tuned("a", 1.25, 9)});
  EXPECT_THAT(listing(false), AllOf(HasSubstr("rehearsed"), Not(HasSubstr(" us"))));
  EXPECT_THAT(listing(true), HasSubstr("\"time_us\": null"));
  add_run(store, run(), {tuned("b", 2.5, 3)});
  add_run(store, rehearsal, {tuned("c", 0, 0)});
  EXPECT_THAT(listing(false), AllOf(HasSubstr("measured"), HasSubstr("2.50 us warm")));
  EXPECT_THAT(listing(true), HasSubstr("\"time_us\": 2.5"));
}

TEST_F(Export, AWorkloadThatCufftKeptHasAnEntryWithoutKernels) {
  add_run(store, run(), {{.workload = kForward, .status = Status::cufft, .note = "a prime above 47"}});
  EXPECT_THAT(listing(false), AllOf(HasSubstr("a prime above 47"), Not(HasSubstr("kernel"))));
}

}  // namespace
}  // namespace fftune
