// What a campaign does after tuning, with made-up results and a script in place of `verify` and `bench`.
#include <fmt/format.h>

#include <sstream>

#include "runtime/table/user_plans.hpp"
#include "support/records.hpp"
#include "tuner/command.hpp"
#include "tuner/commands/tuning/campaign.hpp"
#include "tuner/search/contest.hpp"

namespace fftune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class CampaignsEnd : public CommandTest {
 protected:
  CampaignsEnd() {
    std::filesystem::create_directory(folder);
    setenv("FFTUNE_USER_PLANS", (scratch / "own").c_str(), 1);
  }
  ~CampaignsEnd() override { unsetenv("FFTUNE_USER_PLANS"); }

  void tune(const fftune::Run& run, const Result& result) const {
    Store store(folder / "fftune.db", Store::Access::write);
    sample::add_run(store, run, {result});
  }

  int finish(int verdict = 0, Deadline deadline = kNever) {
    write_script(scratch / "steps", fmt::format("echo $1 >> '{}'; [ $1 = bench ] || exit {}",
                                                (scratch / "log").string(), verdict));
    out.str("");
    return finish_campaign({options, folder, scratch / "steps", install}, deadline, out);
  }

  Words recipes() const {
    Words list;
    for (const Entry& entry : read_table(folder / "plans.fftune")) list.push_back(entry.evidence.recipe);
    return list;
  }

  std::filesystem::path folder = scratch / "my plans";
  TuneOptions options;
  bool install = false;
  std::ostringstream out;
};

TEST_F(CampaignsEnd, TheLastLinesNameTheReportAndPutThePlansToUse) {
  tune(sample::run(), sample::tuned("a", 1, 2));
  EXPECT_EQ(finish(), 0);
  EXPECT_EQ(bytes_of("log"), "verify\nbench\n");
  EXPECT_THAT(out.str(),
              HasSubstr(fmt::format("The report is {}/report.html\nTo use the plans", folder.string())));
  EXPECT_THAT(out.str(),
              testing::EndsWith(fmt::format(" export --install --db '{}/fftune.db'\n", folder.string())));
  EXPECT_FALSE(std::filesystem::exists(folder / "plans.fftune.unverified"));
}

TEST_F(CampaignsEnd, ABlackwellOwnerIsToldHowToContributeAMeasuredTable) {
  auto run = sample::run("tune", target_limits("rtx5090").model);
  for (const bool shared : {true, false}) {
    run.shared = shared;
    tune(run, sample::tuned("a", 1, 2));
    EXPECT_EQ(finish(), 0);
    EXPECT_EQ(out.str().find("To contribute yours") == std::string::npos, shared);
  }
}

TEST_F(CampaignsEnd, OnlyWhatPassedVerificationIsInstalledAndThenDefendsItsWorkload) {
  install = true;
  tune(sample::run("tune", sample::kOtherGpu), sample::tuned("not verified here", 1, 2));
  tune(sample::run(), sample::tuned("a", 1, 2));
  const DeviceLimits limits{.model = sample::kGpu};
  EXPECT_EQ(finish(1), 1);
  EXPECT_FALSE(plan_in_use(sample::kForward, limits));

  EXPECT_EQ(finish(), 0);
  EXPECT_THAT(out.str(), HasSubstr("The plans are installed"));
  EXPECT_EQ(read_all_user_plans().entries.size(), 1);
  EXPECT_EQ(plan_in_use(sample::kForward, limits).value_or(Winner{}).result.recipe, "a");
}

TEST_F(CampaignsEnd, ExportInstallsWhatWasMeasuredAndNeedsNoTable) {
  const Words own{"FFTUNE_USER_PLANS=own"};
  folder = scratch.path();
  auto rehearsal = sample::run();
  rehearsal.rehearsed = true;
  tune(rehearsal, sample::tuned("rehearsed", 0, 0, sample::kInverse));
  auto held = sample::run();
  held.limits = "rtx5090";
  tune(held, sample::tuned("held", 1, 2));
  EXPECT_THAT(fftune("export --install --include-marked --db fftune.db", own).errors,
              AllOf(HasSubstr("not installed: 2 "), HasSubstr("no plan to install")));
  tune(sample::run(), sample::tuned("a", 1, 2));
  EXPECT_THAT(succeed("export --install --db fftune.db", own).errors, HasSubstr("installed 1 plan in own"));
  EXPECT_EQ(read_user_plans(sample::kForward).entries.at(0).evidence.recipe, "a");
}

TEST_F(CampaignsEnd, TheOldTableStaysUntilTheNewOnePasses) {
  tune(sample::run(), sample::tuned("old", 2, 4));
  finish();
  tune(sample::run(), sample::tuned("new", 1, 4));
  EXPECT_EQ(finish(1), 1);
  EXPECT_THAT(recipes(), ElementsAre("old"));
  EXPECT_THAT(out.str(), Not(HasSubstr("To use the plans")));

  options.rehearse = "b200";
  EXPECT_EQ(finish(), 1) << "a rehearsal cannot vouch for it";
  EXPECT_THAT(recipes(), ElementsAre("old"));
  options.rehearse.clear();
  EXPECT_EQ(finish(), 0);
  EXPECT_THAT(recipes(), ElementsAre("new"));
  options.rehearse = "b200";
  EXPECT_EQ(finish(), 0);
}

TEST_F(CampaignsEnd, ABudgetThatHasRunOutExcusesNoVerification) {
  tune(sample::run(), sample::tuned("a", 1, 2));
  EXPECT_EQ(finish(1, Clock::now()), 1);
  EXPECT_FALSE(std::filesystem::exists(folder / "plans.fftune"));
}

TEST_F(CampaignsEnd, EachWorkloadKeepsItsEntryAndTheObjectiveLastAskedForIt) {
  auto cold = sample::run();
  cold.objective = "cold";
  auto shared = sample::run();
  shared.shared = true;
  tune(sample::run(), sample::tuned("warm", 1, 2));
  tune(cold, sample::tuned("cold", 1, 2));
  tune(shared, sample::tuned("marked", 1, 2, sample::kInverse));
  finish();
  EXPECT_THAT(recipes(), ElementsAre("cold", "marked"));
  tune(sample::run(), {.workload = sample::kForward});  // already done
  finish();
  EXPECT_THAT(recipes(), ElementsAre("warm", "marked"));
}

}  // namespace
}  // namespace fftune
