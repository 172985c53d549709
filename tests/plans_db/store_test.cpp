#include "plans_db/store.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "plans_db/ranking.hpp"
#include "support/built.hpp"
#include "support/messages.hpp"
#include "support/records.hpp"
#include "support/scratch.hpp"

namespace fftune {
namespace {

using namespace sample;
using testing::HasSubstr;
using Strings = std::vector<std::string>;

Strings recipes(const std::vector<Winner>& winners) {
  Strings list;
  for (const Winner& winner : winners) list.push_back(winner.result.recipe);
  return list;
}

Strings recipes(const std::vector<Trial>& trials) {
  Strings list;
  for (const Trial& trial : trials) list.push_back(trial.recipe);
  return list;
}

int64_t count_rows(const std::filesystem::path& path, const std::string& table) {
  const sqlite::Database database(path, false);
  sqlite::Statement query(database, "SELECT count(*) FROM " + table);
  query.step();
  return query.integer();
}

class Stored : public testing::Test {
 protected:
  Scratch scratch;
  std::filesystem::path path = scratch / "a.db";
  Store store{path, Store::Access::write};
};

TEST_F(Stored, AWinnerComesBackWithItsRunAndProgram) {
  auto description = run();
  description.notes = "it's \"quoted\"; DROP TABLE runs";
  const auto begun = add_run(store, description, {tuned("a", 2, 5)});

  const auto winners = Store(path, Store::Access::read).winners();
  ASSERT_EQ(winners.size(), 1);
  const auto& [stored_run, result] = winners[0];
  EXPECT_EQ(stored_run.id, begun.id);
  EXPECT_THAT(stored_run.started, testing::MatchesRegex("20..-..-..T..:..:..\\.......Z"));
  EXPECT_EQ(stored_run.gpu, kGpu);
  EXPECT_EQ(stored_run.toolchain, description.toolchain);
  EXPECT_EQ(stored_run.notes, description.notes);
  EXPECT_EQ(result.workload, kForward);
  EXPECT_EQ(result.cufft_us, 5);
  EXPECT_EQ(result.source_digest, "source-1");
  EXPECT_EQ(*result.program->variants.at(0).steps.at(0).code, "cubin of a");
}

TEST_F(Stored, WorkloadsStartAsUntunedAndWinNothing) {
  const auto begun = store.begin_run(run(), std::vector{kForward, kInverse});
  ASSERT_EQ(store.results(begun).size(), 2);
  EXPECT_EQ(store.results(begun)[0].status, Status::untuned);
  EXPECT_TRUE(store.winners().empty());
}

TEST_F(Stored, OnlyFinishedTrialsResumeAndTheyKeepTheirSamples) {
  const auto first = store.begin_run(run(), {});
  store.record(first, kForward, std::vector{trial(0, Outcome::started), trial(1, Outcome::started)});
  Trial rejected = trial(0, Outcome::rejected, 1.0 / 3);
  rejected.error = NAN;
  store.record(first, kForward, std::vector{rejected});

  const auto trials = store.resumable_trials(run(), kForward);
  ASSERT_EQ(trials.size(), 1);
  EXPECT_EQ(trials[0].outcome, Outcome::rejected);
  EXPECT_EQ(trials[0].samples, rejected.samples);
  EXPECT_EQ(trials[0].error, INFINITY);
  EXPECT_TRUE(store.resumable_trials(run(), kInverse).empty());
}

TEST_F(Stored, TrialsResumeOnlyUnderTheSameConditions) {
  store.record(store.begin_run(run(), {}), kForward, std::vector{trial(7)});
  store.record(store.begin_run(run(), {}), kForward, std::vector{trial(0)});
  EXPECT_EQ(recipes(store.resumable_trials(run(), kForward)), (Strings{"recipe 7", "recipe 0"}));

  std::vector others(9, run());
  others[0].gpu.multiprocessors = 16;
  others[1].uuid = "GPU-2";
  others[2].toolchain.source_digest = "2";
  others[3].toolchain.compiler = "2";
  others[4].toolchain.driver = "2";
  others[5].objective = "cold";
  others[6].rehearsed = true;
  others[7].shared = true;
  others[8].limits = "rtx5090";
  for (const auto& other : others) EXPECT_TRUE(store.resumable_trials(other, kForward).empty());
}

TEST_F(Stored, BansFollowTheModelAndDriverButNotTheCard) {
  store.record(
      store.begin_run(run(), {}), kForward,
      std::vector{trial(0, Outcome::started), trial(1, Outcome::fault), trial(2, Outcome::unmeasured),
                  trial(3, Outcome::hang), trial(4, Outcome::compile_error), trial(5)});
  auto other = run();
  other.uuid = "GPU-2";
  other.objective = "cold";
  EXPECT_EQ(recipes(store.bans(other, kForward)), (Strings{"recipe 1", "recipe 3", "recipe 4"}));
  other.toolchain.driver = "driver-2";
  EXPECT_TRUE(store.bans(other, kForward).empty());
  EXPECT_TRUE(store.bans(run("tune", kOtherGpu), kForward).empty());
}

TEST_F(Stored, SpeedupOverOwnBaselineDecidesRatherThanTime) {
  add_run(store, run(), {tuned("slow clock", 4, 12)});
  add_run(store, run(), {tuned("fast clock", 3, 6)});
  EXPECT_EQ(recipes(store.incumbents(run(), kForward)), (Strings{"slow clock", "fast clock"}));
  EXPECT_EQ(recipes(store.winners()), Strings{"slow clock"});
}

TEST_F(Stored, CufftCompetesLikeAnyResult) {
  add_run(store, run(), {tuned("ours", 10, 8)});
  add_run(store, run(),
          {{.workload = kForward, .status = Status::cufft, .recipe = "cufft", .time_us = 8, .cufft_us = 8}});
  EXPECT_EQ(recipes(store.winners()), Strings{"cufft"});
}

TEST_F(Stored, ARemeasuredWinnerGivesWayButNotToAFailureOrAMarkedRun) {
  const auto old = add_run(store, run(), {tuned("lucky", 1, 9)});
  Result next = tuned("honest", 3, 9);
  next.supersedes = {"absent", old.id};

  add_run(store, run(), {{.workload = kForward, .status = Status::failed, .supersedes = {old.id}}});
  auto shared = run();
  shared.shared = true;
  add_run(store, shared, {next});
  EXPECT_EQ(recipes(store.incumbents(run(), kForward)), Strings{"lucky"});

  add_run(store, run(), {next});
  EXPECT_EQ(recipes(store.incumbents(run(), kForward)), Strings{"honest"});
}

TEST_F(Stored, ModelsAndRehearsalsNeverCompete) {
  auto rehearsal = run();
  rehearsal.rehearsed = true;
  add_run(store, run(), {tuned("measured", 5, 6)});
  add_run(store, run("tune", kOtherGpu), {tuned("other", 1, 9)});
  add_run(store, rehearsal, {tuned("old rehearsal", 0, 0)});
  add_run(store, rehearsal, {tuned("new rehearsal", 0, 0)});
  EXPECT_EQ(recipes(store.winners()), (Strings{"other", "measured", "new rehearsal"}));
  EXPECT_EQ(recipes(one_per_workload(store.winners())), (Strings{"other", "measured"}));
}

TEST_F(Stored, AnEqualCubinIsStoredOnce) {
  add_run(store, run(), {tuned("same", 1, 2), tuned("same", 1, 2, kInverse)});
  add_run(store, run(), {tuned("same", 1, 2)});
  EXPECT_EQ(count_rows(path, "blobs"), 2);  // the cubin and the empty constants
}

TEST_F(Stored, AnAlteredCubinIsNeitherHandedOutNorMerged) {
  add_run(store, run(), {tuned("a", 1, 2)});
  sqlite::Database(path, false).execute("UPDATE blobs SET bytes = 'other' WHERE length(bytes) > 0");
  EXPECT_THAT(thrown_by([&] { store.winners(); }).message, HasSubstr("a.db: the database is damaged"));
  Store target(scratch / "b.db", Store::Access::write);
  EXPECT_THAT(thrown_by([&] { target.merge(path); }).message, HasSubstr("a.db: the database is damaged"));
  EXPECT_TRUE(target.runs().empty());
}

TEST_F(Stored, ACampaignsTrialsTakeUnderHalfOfSixteenMebibytes) {
  const auto begun = store.begin_run(run(), {});
  for (int64_t n = 0; n < 32; ++n) {
    std::vector<Trial> trials;
    for (int i = 0; i < 470; ++i) {
      trials.push_back(trial(i));
      trials.back().recipe.resize(200, 'r');
      trials.back().samples = {std::vector<double>(2 + i % 14, 3.1), std::vector<double>(2 + i % 14, 1.1)};
    }
    store.record(begun, Workload{.nz = 100 + n, .ny = 128, .nx = 128}, trials);
  }
  EXPECT_LT(std::filesystem::file_size(path), 8 << 20);
}

// Everything a database says, as text.
Strings contents(const Store& store) {
  Strings lines = recipes(store.winners());
  for (const auto& stored : store.runs()) {
    lines.push_back(stored.id);
    for (const Result& result : store.results(stored))
      lines.push_back(to_string(result.status) + result.recipe);
    for (const Measurement& figure : store.measurements(stored)) lines.push_back(figure.subject);
    for (const Accuracy& figure : store.accuracy(stored)) lines.push_back(figure.input);
    for (const Trial& finished : store.resumable_trials(stored, kForward)) lines.push_back(finished.recipe);
  }
  return lines;
}

TEST_F(Stored, MergingIsIdempotentAndIndependentOfOrder) {
  const auto begun = store.begin_run(run(), std::vector{kForward});
  store.record(begun, kForward, std::vector{trial(0, Outcome::started)});
  std::filesystem::copy(path, scratch / "early.db");
  store.record(begun, kForward, std::vector{trial(0), trial(1)});
  store.record(begun, tuned("first", 2, 4));
  {
    Store other(scratch / "it's.db", Store::Access::write);
    add_run(other, run("tune", kOtherGpu), {tuned("second", 1, 4)});
    const auto bench = other.begin_run(run("bench"), {});
    other.record(bench, std::vector<Measurement>{{kForward, "copy", "warm", {{1}}}});
    other.record(bench, std::vector<Accuracy>{{kForward, "plan", "impulse"}});
  }

  Strings files{"a.db", "early.db", "it's.db"};
  std::optional<Strings> first;
  for (int order = 0; order == 0 || std::ranges::next_permutation(files).found; ++order) {
    const auto target = scratch / ("merged" + std::to_string(order));
    Store merged(target, Store::Access::write);
    for (const std::string& file : {files[0], files[1], files[2], files[0]}) merged.merge(scratch / file);
    merged.merge(target);
    if (!first) first = contents(merged);
    EXPECT_EQ(contents(merged), *first);
    EXPECT_EQ(count_rows(target, "trials"), 2);
  }
  EXPECT_THAT(*first,
              testing::IsSupersetOf({"first", "second", "tunedfirst", "recipe 0", "copy", "impulse"}));
}

TEST(Version2, ComesWithTheFirstFilterOrStridesAndSurvivesAMerge) {
  const Scratch scratch;
  const auto version = [&](const std::string& file) {
    const sqlite::Database database(scratch / file, false);
    sqlite::Statement query(database, "PRAGMA user_version");
    query.step();
    return query.integer();
  };
  const Workload filter = parse_workload("filter-f32-8x8-from4x4-real");
  Store plain(scratch / "plain.db", Store::Access::write);
  add_run(plain, run(), {tuned("a", 1, 2)});
  EXPECT_EQ(version("plain.db"), 1);

  Store benched(scratch / "benched.db", Store::Access::write);
  benched.record(benched.begin_run(run("bench"), {}),
                 std::vector<Measurement>{{parse_workload("c2c-f32-8-in16x2"), "plan", "warm"}});
  EXPECT_EQ(version("benched.db"), 2);

  Store filters(scratch / "filters.db", Store::Access::write);
  add_run(filters, run(), {tuned("b", 1, 2, filter)});
  filters.merge(scratch / "plain.db");
  EXPECT_EQ(version("filters.db"), 2);
  plain.merge(scratch / "filters.db");
  EXPECT_EQ(version("plain.db"), 2);
  EXPECT_EQ(Store(scratch / "plain.db", Store::Access::read).winners().back().result.workload, filter);
}

TEST(Version1, IsStillRead) {
  const Scratch scratch;
  Store store(scratch / "new.db", Store::Access::write);
  std::filesystem::copy(in_source("tests/plans_db/version1.db"), scratch / "old.db");
  store.merge(scratch / "old.db");

  const auto winners = store.winners();
  ASSERT_EQ(recipes(winners), Strings{"a"});
  EXPECT_EQ(winners[0].run.gpu, kGpu);
  EXPECT_EQ(winners[0].result.time_us, 2);
  EXPECT_EQ(*winners[0].result.program->variants.at(0).steps.at(0).code, "cubin of a");
  EXPECT_EQ(store.resumable_trials(run(), kForward).at(0).samples, trial(0).samples);
  EXPECT_EQ(recipes(store.bans(run(), kForward)), Strings{"recipe 1"});
  EXPECT_EQ(store.measurements(store.runs().at(1)).at(0).samples.median_us(), 2);
  EXPECT_EQ(store.accuracy(store.runs().at(2)).at(0).max, 3e-7);
}

}  // namespace
}  // namespace fftune
