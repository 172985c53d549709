// Where a plan comes from, with a planner that makes up its entries.
#include "runtime/on_demand/choice.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <fstream>
#include <list>
#include <thread>

#include "runtime/sample_table.hpp"
#include "runtime/table/user_plans.hpp"
#include "support/child.hpp"
#include "support/messages.hpp"
#include "support/scratch.hpp"
#include "support/setting.hpp"

namespace fftune {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::HasSubstr;

struct MadeUpPlanner final : Planner {
  Entry make(const Order& order, const fs::path& /*markers*/) override {
    Workload workload = order.workload;
    workload.code = {};
    ++calls;
    rival = order.rival;
    meanwhile();
    Entry entry = (cufft_wins ? sample_table::won_by_cufft(to_string(workload))
                              : sample_table::entry(to_string(workload)));
    entry.evidence.on_demand = true;
    entry.evidence.recipe = "made by " + std::to_string(getpid());
    entry.evidence.cufft = cufft;
    entry.evidence.workspace_limit = order.workspace_limit;
    if (entry.program) entry.program->workspace_per_item = order.workspace_limit == kAnyWorkspace ? 4096 : 0;
    return entry;
  }
  bool upholds(const Evidence& verdict) override { return verdict.cufft == cufft; }

  int calls = 0;
  bool cufft_wins = false;
  std::string cufft = "12.0", rival;
  std::function<void()> meanwhile = [] {};
};

class PlanChoice : public testing::Test {
 protected:
  Choice choice(int32_t mode = 1, const std::string& name = "r2c-f32-8-b8") {
    options.on_demand = mode;
    return choose({table ? &*table : nullptr, parse_workload(name), options, sample_table::kGpu, 4096, limit},
                  *process, load);
  }

  void restart() { process.emplace(planner); }
  fs::path stored_file() const { return read_all_user_plans().entries.at(0).origin; }

  Scratch scratch;
  Setting folder{"FFTUNE_USER_PLANS", scratch / "plans"};
  Setting seconds{"FFTUNE_ON_DEMAND", std::nullopt};
  MadeUpPlanner planner;
  std::optional<OnDemand> process{planner};
  std::optional<Entries> table;
  fftune_options options{};
  size_t limit = kAnyWorkspace;
  std::function<void(const Program&)> load = [](const Program&) {};
};

TEST_F(PlanChoice, ProgramThatDoesNotAllowItMakesNothingAndWritesNothing) {
  for (const int32_t mode : {0, -1, 2}) EXPECT_EQ(choice(mode).source, FFTUNE_SOURCE_CUFFT);
  EXPECT_THAT(choice(2).reasons, Contains(HasSubstr("plan before capturing")));
  seconds.set("0");
  EXPECT_THAT(choice(1).reasons, Contains(HasSubstr("$FFTUNE_ON_DEMAND is 0")));
  EXPECT_THAT(choice(1).obstacle, HasSubstr("$FFTUNE_ON_DEMAND is 0"));
  for (const char* wrong : {"yes", "1,5", "-1", "nan"}) {
    seconds.set(wrong);
    EXPECT_THAT(choice(1).reasons, Contains(HasSubstr("it must be a number of seconds")));
  }
  EXPECT_EQ(planner.calls, 0);
  EXPECT_TRUE(fs::is_empty(scratch.path()));
}

TEST_F(PlanChoice, StoredPlanServesLaterProcessesAsTheirModeSays) {
  EXPECT_TRUE(choice().miss);
  restart();
  planner.cufft = "13.0";  // a plan outlives the versions that made it
  EXPECT_EQ(choice(1).source, FFTUNE_SOURCE_ON_DEMAND);
  EXPECT_EQ(choice(2).source, FFTUNE_SOURCE_ON_DEMAND);
  EXPECT_EQ(choice(0).source, FFTUNE_SOURCE_CUFFT);
  seconds.set("2.5");
  EXPECT_EQ(choice(0).source, FFTUNE_SOURCE_COMPATIBLE);
  EXPECT_EQ(choice(-1).source, FFTUNE_SOURCE_CUFFT);
  seconds.set("0");
  EXPECT_EQ(choice(2).source, FFTUNE_SOURCE_CUFFT);
  EXPECT_EQ(planner.calls, 1);
}

TEST_F(PlanChoice, NearBatchServesAndAFarOneOnlyWhereNothingCanBeMade) {
  table = {sample_table::entry("r2c-f32-8-b4")};
  EXPECT_EQ(choice(1, "r2c-f32-8-b8").source, FFTUNE_SOURCE_COMPATIBLE);
  EXPECT_EQ(choice(2, "r2c-f32-8-b9").source, FFTUNE_SOURCE_COMPATIBLE);
  EXPECT_EQ(choice(1, "r2c-f32-8-b9").source, FFTUNE_SOURCE_ON_DEMAND);
  EXPECT_EQ(choice(1, "r2c-f32-8-b18").source, FFTUNE_SOURCE_ON_DEMAND);
  EXPECT_EQ(planner.calls, 1);
}

TEST_F(PlanChoice, ABatchThatAsksForItsOwnPlanKeepsItFromThenOn) {
  table = {sample_table::entry("r2c-f32-8-b4")};
  EXPECT_EQ(choice(FFTUNE_ON_DEMAND_ALLOWED, "r2c-f32-8-b8").reason, FFTUNE_REASON_NEAR_BATCH);
  EXPECT_EQ(choice(FFTUNE_ON_DEMAND_OWN_BATCH, "r2c-f32-8-b4").source, FFTUNE_SOURCE_TUNED);
  EXPECT_EQ(planner.calls, 0);
  for (const int on_demand :
       {FFTUNE_ON_DEMAND_OWN_BATCH, FFTUNE_ON_DEMAND_ALLOWED, FFTUNE_ON_DEMAND_OWN_BATCH}) {
    const Choice made = choice(on_demand, "r2c-f32-8-b8");
    EXPECT_EQ(made.source, FFTUNE_SOURCE_ON_DEMAND);
    EXPECT_EQ(made.reason, FFTUNE_REASON_NONE);
  }
  EXPECT_EQ(planner.calls, 1);
}

TEST_F(PlanChoice, FarBatchInClustersServesOnlyIfItFillsTheGpuOrCufftIsForbidden) {
  table = {sample_table::entry("r2c-f32-8-b64")};
  EXPECT_EQ(choice(0, "r2c-f32-8").source, FFTUNE_SOURCE_COMPATIBLE);
  table->front().program->variants[0].steps[0].cluster = 2;  // of 8 blocks for each item, on 84 SMs
  EXPECT_EQ(choice(0, "r2c-f32-8-b11").source, FFTUNE_SOURCE_COMPATIBLE);
  EXPECT_EQ(choice(0, "r2c-f32-8-b10").source, FFTUNE_SOURCE_CUFFT);
  EXPECT_THAT(choice(0, "r2c-f32-8-b10").reasons, Contains(HasSubstr("would leave SMs idle")));
  options.forbid_fallback = 1;
  EXPECT_EQ(choice(0, "r2c-f32-8-b10").source, FFTUNE_SOURCE_COMPATIBLE);
}

TEST_F(PlanChoice, InstalledPlanShowsAtOnceButNotThroughACallersTable) {
  choice();
  install_user_plans({sample_table::entry("r2c-f32-8-b8")});
  EXPECT_EQ(choice(0).source, FFTUNE_SOURCE_TUNED);
  EXPECT_FALSE(choice(1).miss);
  table = Entries{};
  EXPECT_EQ(choice(1).source, FFTUNE_SOURCE_ON_DEMAND);
}

TEST_F(PlanChoice, DefaultsCanStandBehindACallersTableWhichWinsTies) {
  install_user_plans({sample_table::entry("r2c-f32-8-b8")});
  options.then_defaults = 1;
  table = {sample_table::entry("r2c-f32-8-b4")};
  table->front().origin = "the caller's";
  EXPECT_EQ(choice(0).source, FFTUNE_SOURCE_TUNED);
  EXPECT_EQ(choice(0).entry->origin, stored_file());
  table->front().workload.batch = 8;
  EXPECT_EQ(choice(0).entry->origin, "the caller's");
}

TEST_F(PlanChoice, EachObstacleHasItsOwnReason) {
  EXPECT_EQ(choice(FFTUNE_ON_DEMAND_NEVER).reason, FFTUNE_REASON_TURNED_OFF);
  EXPECT_EQ(choice(FFTUNE_ON_DEMAND_STORED).reason, FFTUNE_REASON_NOT_STORED);
  EXPECT_EQ(choice(FFTUNE_ON_DEMAND_ALLOWED, "r2c-f32-1031").reason, FFTUNE_REASON_BEYOND_KERNELS);
  EXPECT_TRUE(fs::is_empty(scratch.path()));
  planner.meanwhile = [] { throw Failure(FFTUNE_ERROR_OUT_OF_MEMORY, "the GPU is full"); };
  EXPECT_EQ(choice().reason, FFTUNE_REASON_OUT_OF_MEMORY);
  planner.meanwhile = [] { throw Failure(FFTUNE_ERROR_NO_PLAN, "there is no NVRTC"); };
  EXPECT_EQ(choice().reason, FFTUNE_REASON_PLANNING_FAILED);
  seconds.set("1e-9");
  EXPECT_EQ(choice().reason, FFTUNE_REASON_TIME_SPENT);
  seconds.set("0");
  EXPECT_EQ(choice(FFTUNE_ON_DEMAND_STORED).reason, FFTUNE_REASON_TURNED_OFF);
}

TEST_F(PlanChoice, ANearPlanAndARaceAreReasonsToo) {
  table = {sample_table::entry("r2c-f32-8-b4")};
  EXPECT_EQ(choice().reason, FFTUNE_REASON_NEAR_BATCH);
  EXPECT_EQ(choice(FFTUNE_ON_DEMAND_STORED, "r2c-f32-8-b9").reason, FFTUNE_REASON_NOT_STORED);
  EXPECT_EQ(choice(FFTUNE_ON_DEMAND_ALLOWED, "r2c-f32-8-b9").reason, FFTUNE_REASON_NONE);
  planner.cufft_wins = true;
  for (int i = 0; i < 2; ++i)
    EXPECT_EQ(choice(FFTUNE_ON_DEMAND_ALLOWED, "r2c-f32-10").reason, FFTUNE_REASON_CUFFT_WON);
  load = [](const Program&) { throw Failure(FFTUNE_ERROR_CUDA, "too new"); };
  planner.cufft_wins = false;
  EXPECT_EQ(choice(FFTUNE_ON_DEMAND_ALLOWED, "r2c-f32-12").reason, FFTUNE_REASON_PLANNING_FAILED);
}

TEST_F(PlanChoice, WhatWonWithoutHooksJoinsTheRace) {
  table = {sample_table::entry("filter-f32-8-real")};
  table->front().evidence.recipe = "the winner";
  choice(1, R"({"workload": "filter-f32-8", "middle": "value *= kx;"})");
  EXPECT_EQ(planner.rival, "the winner");
  choice(1, R"({"workload": "filter-f32-10", "middle": "value *= kx;"})");
  EXPECT_EQ(planner.rival, "");
}

TEST_F(PlanChoice, PlanWithinALimitIsKeptBesideOneThatExceedsIt) {
  const auto workspace = [&] { return choice().entry.value().program.value().workspace_per_item; };
  EXPECT_EQ(workspace(), 4096);
  limit = 1000;
  EXPECT_THAT(choice(2).reasons, Contains(HasSubstr("needs too large a workspace")));
  EXPECT_EQ(workspace(), 0);
  restart();
  EXPECT_EQ(workspace(), 0);
  limit = kAnyWorkspace;
  EXPECT_EQ(workspace(), 4096);
  EXPECT_EQ(planner.calls, 2);
  EXPECT_EQ(clear_plans_on_demand(), 2);
}

TEST_F(PlanChoice, WinOfCufftWithinALimitBindsNobodyWithAWiderOne) {
  planner.cufft_wins = true;
  limit = 1000;
  choice();
  limit = 500;
  EXPECT_EQ(choice().reason, FFTUNE_REASON_CUFFT_WON);
  EXPECT_EQ(planner.calls, 1);
  planner.cufft_wins = false;
  limit = kAnyWorkspace;
  EXPECT_EQ(choice().source, FFTUNE_SOURCE_ON_DEMAND);
}

TEST_F(PlanChoice, WinOfCufftIsKeptUntilItLapses) {
  table = {sample_table::entry("r2c-f32-8")};
  planner.cufft_wins = true;
  for (int i = 0; i < 2; ++i) EXPECT_EQ(choice().source, FFTUNE_SOURCE_CUFFT);
  options.forbid_fallback = 1;
  EXPECT_EQ(choice().source, FFTUNE_SOURCE_COMPATIBLE);
  EXPECT_EQ(planner.calls, 1);
  planner.cufft = "13.0";
  planner.cufft_wins = false;
  EXPECT_EQ(choice().source, FFTUNE_SOURCE_ON_DEMAND);
}

TEST_F(PlanChoice, ObstacleIsAReasonAndIsNotStored) {
  planner.meanwhile = [] { throw Failure(FFTUNE_ERROR_OUT_OF_MEMORY, "the GPU is full"); };
  const Choice made = choice();
  EXPECT_THAT(made.reasons, Contains("no plan on demand: the GPU is full"));
  EXPECT_EQ(made.obstacle, "no plan on demand: the GPU is full");
  planner.meanwhile = [] {};
  EXPECT_EQ(choice().source, FFTUNE_SOURCE_ON_DEMAND);
}

TEST_F(PlanChoice, SpentTimeStopsNewPlansOnly) {
  seconds.set("1e-9");
  EXPECT_EQ(choice().source, FFTUNE_SOURCE_ON_DEMAND);
  EXPECT_THAT(choice(1, "r2c-f32-10").reasons, Contains(HasSubstr("has spent the seconds")));
  EXPECT_EQ(choice().source, FFTUNE_SOURCE_ON_DEMAND);
}

TEST_F(PlanChoice, DamagedOrRefusedPlanIsNamedAndMadeAgain) {
  choice();
  const fs::path file = stored_file();
  fs::resize_file(file, 100);
  EXPECT_THAT(choice().reasons, Contains(HasSubstr(file.string() + ": the table is damaged")));
  EXPECT_EQ(stored_file(), file);
  load = [&](const Program&) {
    if (planner.calls < 3) throw Failure(FFTUNE_ERROR_CUDA, "too new");
  };
  EXPECT_EQ(choice().source, FFTUNE_SOURCE_ON_DEMAND);
  EXPECT_EQ(planner.calls, 3);
}

TEST_F(PlanChoice, TunedPlanThatTheDriverRefusesIsReplacedOnDemandOnce) {
  table = {sample_table::entry("r2c-f32-8-b8")};
  table->front().program->workspace_per_item = 1;
  load = [](const Program& program) {
    if (program.workspace_per_item == 1) throw Failure(FFTUNE_ERROR_CUDA, "too new");
  };
  EXPECT_EQ(choice().source, FFTUNE_SOURCE_ON_DEMAND);
  restart();
  EXPECT_EQ(choice().source, FFTUNE_SOURCE_ON_DEMAND);
  EXPECT_THAT(choice().reasons, Contains(HasSubstr("was refused by the driver: too new")));
  EXPECT_EQ(planner.calls, 1);
}

TEST_F(PlanChoice, WithNowhereToStoreItThePlanLastsForTheProcess) {
  write_atomically(scratch / "file", "");
  const Setting data("XDG_DATA_HOME", std::nullopt), home("HOME", scratch / "absent");
  for (const auto& [place, reason] :
       {std::pair<std::optional<std::string>, std::string>("", "turns the user's plans off"),
        {std::nullopt, "there is no home"},
        {scratch / "file" / "plans", "Not a directory"}}) {
    folder.set(place);
    restart();
    planner.calls = 0;
    EXPECT_THAT(choice().reasons, Contains(HasSubstr(reason)));
    EXPECT_EQ(choice(2).source, FFTUNE_SOURCE_ON_DEMAND);
    EXPECT_EQ(planner.calls, 1);
  }
  EXPECT_FALSE(fs::exists(scratch / "absent"));
}

TEST_F(PlanChoice, FullDiskOrReadOnlyHomeLeavesThePlanAndNoFile) {
  const auto survives = [&](const std::string& reason, const std::function<void()>& hinder) {
    return Child([&](const Child::Ready&) {
             hinder();
             const Choice made = choice();
             if (made.source != FFTUNE_SOURCE_ON_DEMAND ||
                 !testing::Value(made.reasons, Contains(HasSubstr(reason))))
               _exit(2);
           }).end() == 0;
  };
  fs::permissions(scratch.path(), static_cast<fs::perms>(0555));
  EXPECT_TRUE(survives("Permission denied", give_up_root));
  fs::permissions(scratch.path(), fs::perms::owner_all);
  EXPECT_TRUE(survives("File too large", [] {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{100, 100};
    setrlimit(RLIMIT_FSIZE, &limit);
  }));
  EXPECT_TRUE(fs::is_empty(scratch / "plans" / "r2c-f32-8"));
}

TEST_F(PlanChoice, EightProcessesMakeOnePlanAndAllGetIt) {
  planner.meanwhile = [&] {
    std::ofstream(scratch / "made", std::ios::app) << '!';
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  };
  std::list<Child> children;
  for (int i = 0; i < 8; ++i) {
    children.emplace_back(
        [&](const Child::Ready&) { write_atomically(scratch / std::to_string(i), choice().description); });
  }
  for (Child& child : children) EXPECT_EQ(child.end(), 0);
  EXPECT_EQ(fs::file_size(scratch / "made"), 1U);
  for (int i = 0; i < 8; ++i) EXPECT_EQ(read_file(scratch / std::to_string(i), 1000), choice(2).description);
}

TEST_F(PlanChoice, StuckMakerIsNotAwaitedForEverAndAKilledOneNotAtAll) {
  Child maker([&](const Child::Ready& ready) {
    planner.meanwhile = [&] {
      ready();
      pause();
    };
    choice();
  });
  ASSERT_TRUE(maker.ready());
  seconds.set("0.05");
  EXPECT_THAT(choice().reasons, Contains(HasSubstr("another process was still making it")));
  maker.end(SIGKILL);
  restart();
  EXPECT_EQ(choice().source, FFTUNE_SOURCE_ON_DEMAND);
}

TEST_F(PlanChoice, FolderIsMadePrivateAndIgnoredOnceOthersCanWrite) {
  install_user_plans({sample_table::entry("r2c-f32-8-b8")});
  for (const fs::path& opened : {scratch / "plans", scratch / "plans" / "r2c-f32-8"}) {
    EXPECT_EQ(fs::status(opened).permissions(), fs::perms::owner_all);
    fs::permissions(opened, fs::perms::group_write, fs::perm_options::add);
    EXPECT_EQ(choice(0).source, FFTUNE_SOURCE_CUFFT);
    EXPECT_THAT(choice(0).reasons, Contains(HasSubstr("others can write to it")));
    EXPECT_THAT(thrown_by([] { install_user_plans({sample_table::entry("r2c-f32-8")}); }).message,
                HasSubstr("chmod"));
    fs::permissions(opened, fs::perms::owner_all);
  }
}

TEST_F(PlanChoice, OnlyTheNearestOfManyBatchesAreRead) {
  Entries entries;
  for (int batch = 1; batch <= 20; ++batch)
    entries.push_back(sample_table::entry("r2c-f32-8-b" + std::to_string(batch)));
  install_user_plans(entries);
  std::vector<int64_t> batches;
  for (const Entry& entry : read_user_plans(parse_workload("r2c-f32-8-b8")).entries)
    batches.push_back(entry.workload.batch);
  EXPECT_THAT(batches, testing::ElementsAre(8, 9));
}

TEST_F(PlanChoice, ClearingRemovesOnlyWhatWasMadeOnDemand) {
  choice(1, "r2c-f32-10");
  choice();
  install_user_plans({sample_table::entry("r2c-f32-8-b8")});
  EXPECT_EQ(clear_plans_on_demand(), 2);
  EXPECT_EQ(read_all_user_plans().entries.size(), 1U);
  EXPECT_EQ(choice().source, FFTUNE_SOURCE_TUNED);
  EXPECT_FALSE(fs::exists(scratch / "plans" / "r2c-f32-10"));
}

TEST_F(PlanChoice, DefaultFolderFollowsXdgThenHome) {
  folder.set(std::nullopt);
  const Setting data("XDG_DATA_HOME", "/data"), home("HOME", scratch.path());
  EXPECT_EQ(user_plans_folder(), "/data/fftune/plans");
  data.set("");
  EXPECT_EQ(user_plans_folder(), scratch / ".local/share/fftune/plans");
}

}  // namespace
}  // namespace fftune
