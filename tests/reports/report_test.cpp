#include "reports/report.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>
#include <sstream>

#include "reports/analysis/estimate.hpp"
#include "runtime/support/files.hpp"
#include "support/messages.hpp"
#include "support/records.hpp"
#include "support/scratch.hpp"

namespace fftune {
namespace {

using namespace sample;
using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Measurements = std::vector<Measurement>;

const Workload kThird{.kind = Kind::c2c, .nx = 8};
const std::string kHostile = "=1+1,\"</title><img src=x onerror=alert(1)>|*a*\n\x1b[2J";

// A time with 1 us of overhead and the given scatter.
Measurement timed(const Workload& workload, const std::string& subject, double us,
                  const std::string& protocol = "warm", double scatter = 0) {
  return {workload, subject, protocol, {{1 + us * (1 - scatter), 1 + us, 1 + us * (1 + scatter)}, {1}}};
}

// Speedups of 4 and 1 unless `forward_us` says otherwise.
Measurements two_workloads(double forward_us = 2, double scatter = 0) {
  return {timed(kForward, "plan", forward_us, "warm", scatter), timed(kForward, "cufft", 8),
          timed(kInverse, "plan", 10), timed(kInverse, "cufft", 10)};
}

void add_bench(Store& store, const Measurements& figures, const Run& description = run("bench")) {
  store.record(store.begin_run(description, {}), figures);
}

class Report : public testing::Test {
 protected:
  std::string render(const std::string& format) {
    options.format = format;
    std::ostringstream out;
    exit_code = run_report(options, out);
    return out.str();
  }

  json gpu() { return json::parse(render("json")).at("gpus").at(0); }
  double headline() { return gpu().at("headline").at("speedup").at("value"); }

  json mean(const std::string& baseline, const std::string& protocol, const std::string& group = "all") {
    const json summary = gpu();
    for (const json& entry : summary.at("means")) {
      if (entry["baseline"] == baseline && entry["protocol"] == protocol && entry["group"] == group)
        return entry;
    }
    return {};
  }

  // The verdict on the forward workload, with the other database at 2 us.
  std::string verdict(const Measurements& ours) {
    add_bench(store, ours);
    options.compare = scratch / "other.db";
    options.fail_on_regression = true;
    {
      Store other(*options.compare, Store::Access::write);
      add_bench(other, two_workloads());
    }
    return json::parse(render("json")).at("comparisons").at(0).at("differences").at(1).at("verdict");
  }

  Scratch scratch;
  ReportOptions options{.db = scratch / "a.db"};
  Store store{options.db, Store::Access::write};
  int exit_code = -1;
};

TEST_F(Report, TheHeadlineIsFromTheNewestBenchAndNotFromTuning) {
  add_run(store, run(), {tuned("a", 1, 100), tuned("b", 1, 100, kInverse)});
  EXPECT_TRUE(gpu().at("headline").is_null());
  EXPECT_THAT(render("text"),
              AllOf(HasSubstr("No bench run"), HasSubstr("While tuning"), Not(HasSubstr("x cuFFT"))));
  add_bench(store, two_workloads(1));
  add_bench(store, two_workloads());
  EXPECT_NEAR(headline(), 2, 1e-9);
  EXPECT_THAT(render("text"),
              AllOf(HasSubstr("2.00x cuFFT, warm"), HasSubstr("cufft-1"), HasSubstr("in words: a")));
}

TEST_F(Report, ChainedBareAndGroupsStandBesideIt) {
  Measurements figures = two_workloads();
  figures.insert(figures.end(),
                 {timed(kInverse, "cufft_bare", 2.5), timed(kForward, "plan", 1, "chained"),
                  timed(kForward, "cufft", 9, "chained"), timed(kInverse, "plan", 1, "chained"),
                  timed(kInverse, "cufft", 1, "chained")});
  add_bench(store, figures);
  EXPECT_NEAR(mean("cufft", "chained")["speedup"]["value"], 3, 1e-9);
  EXPECT_NEAR(mean("cufft_bare", "warm")["speedup"]["value"], 1, 1e-9);
  EXPECT_NEAR(mean("cufft", "warm", "r2c f32")["speedup"]["value"], 4, 1e-9);
  EXPECT_TRUE(mean("cufft", "cold").is_null());
}

TEST_F(Report, FiltersPaddingAndStridesHaveGroups) {
  Measurements figures = two_workloads();
  for (const auto& [name, cufft_us] :
       {std::pair("filter-f32-8", 2), {"filter-f32-8-from4", 8}, {"c2c-f32-8-in16x2", 3}}) {
    figures.insert(figures.end(),
                   {timed(parse_workload(name), "plan", 1), timed(parse_workload(name), "cufft", cufft_us)});
  }
  add_bench(store, figures);
  EXPECT_NEAR(mean("cufft", "warm", "filter f32")["speedup"]["value"], 4, 1e-9);
  EXPECT_NEAR(mean("cufft", "warm", "zero-padded")["speedup"]["value"], 8, 1e-9);
  EXPECT_NEAR(mean("cufft", "warm", "strided")["speedup"]["value"], 3, 1e-9);
}

TEST_F(Report, AFailedWorkloadIsShownAndCannotRaiseTheMean) {
  add_run(store, run(), {{.workload = kThird, .status = Status::failed, .note = "out of memory"}});
  store.begin_run(run(), std::vector{kThird});
  add_bench(store, two_workloads(1));
  EXPECT_NEAR(headline(), 2, 1e-9);
  EXPECT_EQ(gpu()["headline"]["measured"], 2);
  EXPECT_THAT(render("text"), AllOf(HasSubstr("No figure for 1 of the 3"), HasSubstr("! c2c-f32-8"),
                                    HasSubstr("failed, unmeasured"), HasSubstr("out of memory")));
}

TEST_F(Report, SlowdownsAndUnmeasuredPlansStandOut) {
  Measurements figures = two_workloads(16);
  figures[2] = {.workload = kInverse, .subject = "plan", .protocol = "warm", .note = "throttled"};
  add_bench(store, figures);
  EXPECT_EQ(gpu()["workloads"][0]["warnings"], json{"slower"});
  EXPECT_EQ(gpu()["workloads"][1]["note"], "throttled");
  EXPECT_THAT(render("markdown"), HasSubstr("| **r2c-f32-32x32x32** | 0.50x |"));
}

TEST_F(Report, CufftItselfIsSlowerOnlyBeyondTheNoise) {
  add_run(store, run(),
          {{.workload = kForward, .status = Status::cufft, .complete = true}, tuned("a", 1, 2, kInverse)});
  const auto warnings = [&](double us, int row) {
    add_bench(store, {timed(kForward, "plan", us), timed(kForward, "cufft", 10), timed(kInverse, "plan", us),
                      timed(kInverse, "cufft", 10)});
    return gpu()["workloads"][row]["warnings"];
  };
  EXPECT_EQ(warnings(10.1, 0), json::array());
  EXPECT_THAT(render("text"), HasSubstr("Faster on 0 of 2 workloads. Slower on 1. cuFFT itself runs 1."));
  EXPECT_EQ(warnings(12, 0), json{"slower"});
  EXPECT_EQ(warnings(10.01, 1), json::array());
  EXPECT_EQ(warnings(10.1, 1), json{"slower"});
}

TEST_F(Report, CufftFromAnotherDatabasesTableIsKnownByItsRecipe) {
  Measurements figures = two_workloads(8.05);
  figures[0].detail = "cufft";
  add_bench(store, figures);
  EXPECT_EQ(gpu()["workloads"][0]["warnings"], json::array());
}

TEST_F(Report, BlackwellWarnsOfACufftFromBeforeItsTuning) {
  const auto warns = [&](int architecture, const std::string& version) {
    options.db = scratch / (std::to_string(architecture) + "-" + version);
    Store one(options.db, Store::Access::write);
    auto bench = run("bench", {"Card", architecture, 1, 0});
    bench.toolchain.cufft = version;
    add_bench(one, two_workloads(), bench);
    const bool said = render("html").find("tuning for Blackwell") != std::string::npos;
    EXPECT_EQ(gpu()["old_cufft"], said);
    return said;
  };
  EXPECT_TRUE(warns(100, "12.0.0"));
  EXPECT_TRUE(warns(120, "11.4.1"));
  EXPECT_FALSE(warns(100, "12.1.0"));
  EXPECT_FALSE(warns(120, "13.0.0"));
  EXPECT_FALSE(warns(90, "12.0.0"));
}

TEST_F(Report, TheOutputsExtensionChoosesTheFormatUnlessOneIsGiven) {
  const auto written = [&](const std::string& name, const std::string& format = "") {
    options.output = scratch / name;
    render(format);
    return read_file(*options.output, 1 << 20);
  };
  EXPECT_THAT(written("x.html"), StartsWith("<!DOCTYPE"));
  EXPECT_THAT(written("x.HTM"), StartsWith("<!DOCTYPE"));
  EXPECT_THAT(written("x.md"), StartsWith("# fftune"));
  EXPECT_THAT(written("x.csv"), StartsWith("gpu,"));
  EXPECT_THAT(written("x.json"), StartsWith("{"));
  EXPECT_THAT(written("html"), StartsWith("fftune report"));
  EXPECT_THAT(written("x.html", "text"), StartsWith("fftune report"));
}

TEST_F(Report, ThePageSaysWhereTheGainIsAndHowToUseIt) {
  options.db = scratch / "it's; here.db";
  Store odd(options.db, Store::Access::write);
  add_run(odd, run(), {tuned("a", 1, 2), tuned("b", 1, 2, kInverse)});
  add_bench(odd, {timed(kForward, "plan", 2), timed(kForward, "cufft", 8), timed(kForward, "copy", 0.5),
                  timed(kInverse, "plan", 5), timed(kInverse, "cufft", 10)});
  EXPECT_THAT(
      render("html"),
      AllOf(HasSubstr(
                "Faster on 2 of 2 workloads, from 2.00x on c2r-f64-64x64x64 to 4.00x on r2c-f32-32x32x32."),
            HasSubstr(R"(/it&#39;\&#39;&#39;s; here.db&#39; --install)"), HasSubstr("FFTUNE_PLANS="),
            HasSubstr("Warm: "), Not(HasSubstr("Cold: ")), HasSubstr("fftune: 4.00 copies"),
            HasSubstr("cuFFT: 16.00 copies")));
}

TEST_F(Report, ATorchRunIsItsOwnComparison) {
  add_bench(store, two_workloads());
  Measurements eager{timed(kForward, "plan", 3, "eager"), timed(kForward, "torch", 15, "eager")};
  eager[1].detail = "2.9";
  add_bench(store, eager);
  EXPECT_NEAR(headline(), 2, 1e-9);
  EXPECT_NEAR(mean("torch", "eager")["speedup"]["value"], 5, 1e-9);
  EXPECT_THAT(render("text"), HasSubstr("PyTorch 2.9"));
}

TEST_F(Report, ARowDescribesThePlanThatWasTimed) {
  add_run(store, run(), {tuned("old", 2, 4)});
  Measurements figures = two_workloads();
  figures[0].detail = "old";
  add_bench(store, figures);
  add_run(store, run(), {tuned("new", 1, 4)});
  EXPECT_EQ(gpu()["workloads"][0]["recipe"], "old");
  EXPECT_EQ(gpu()["workloads"][0]["warnings"], json{"retuned"});
  EXPECT_EQ(gpu()["workloads"][1]["status"], "benched");
}

TEST_F(Report, AnotherSourceCompilerOrDriverMakesAResultStale) {
  const auto warnings = [&] { return gpu()["workloads"][0]["warnings"]; };
  add_run(store, run(), {tuned("a", 1, 2)});
  for (const auto field : {&Toolchain::compiler, &Toolchain::driver}) {
    auto later = run();
    later.toolchain.*field = "newer";
    store.begin_run(later, {});
    EXPECT_EQ(warnings(), json{"stale"});
  }
  store.begin_run(run(), {});
  EXPECT_EQ(warnings(), json::array());
  options.is_stale = [](const Entry& entry) { return entry.evidence.recipe == "a"; };
  EXPECT_EQ(warnings(), json{"stale"});
}

TEST_F(Report, ARehearsalClaimsNoSpeed) {
  auto rehearsal = run();
  rehearsal.rehearsed = true;
  store.record(add_run(store, rehearsal, {tuned("a", 77.25, 99)}), kForward,
               std::vector{trial(0, Outcome::ok, 77.25)});
  for (const char* format : {"text", "markdown", "csv", "json", "html"}) {
    EXPECT_THAT(render(format),
                AllOf(HasSubstr("rehearsed"), Not(HasSubstr("77.2")), Not(HasSubstr("<svg"))));
  }
}

TEST_F(Report, AFamilysBestIsOverWholePlansThatWereTimed) {
  std::vector trials{trial(0, Outcome::ok, 1), trial(1, Outcome::ok, 6), trial(2, Outcome::unmeasured, 2),
                     trial(3, Outcome::ok, 9), trial(4, Outcome::ok, 5)};
  trials[0].phase = Phase::pass;
  trials[3].family = "per-axis";
  trials[4].phase = Phase::final;
  store.record(add_run(store, run(), {tuned("a", 5, 9)}), kForward, trials);
  const json tuning = gpu()["workloads"][0]["tuning"];
  EXPECT_EQ(tuning["family_us"], (json{{"two-pass", 5}, {"per-axis", 9}}));
  EXPECT_EQ(tuning["progress"], json::parse("[[2, 6], [5, 5]]"));
}

TEST_F(Report, CufftHasOneColumnAmongTheFamilies) {
  std::vector trials{trial(0), trial(1)};
  trials[1].family = "cufft";
  store.record(add_run(store, run(), {tuned("a", 5, 9)}), kForward, trials);
  EXPECT_THAT(render("markdown"), HasSubstr("| winner | cuFFT | two-pass |\n"));
}

TEST_F(Report, AccuracyIsFromTheNewestRunForEachWorkload) {
  using Figures = std::vector<Accuracy>;
  store.record(store.begin_run(run("accuracy"), {}),
               Figures{{kForward, "plan", "noise", false, 9e-7}, {kInverse, "plan", "noise", false, 3e-16}});
  store.record(store.begin_run(run("accuracy"), {}),
               Figures{{kForward, "plan", "noise", false, 1e-7}, {kForward, "cufft", "noise", false, 2e-7}});
  EXPECT_THAT(render("markdown"), AllOf(HasSubstr("| 1.0e-07 | 2.0e-07 | 0.50 |"), HasSubstr("3.0e-16"),
                                        Not(HasSubstr("9.0e-07"))));
}

TEST_F(Report, OnlyAChangeBeyondTheNoiseIsARegression) {
  EXPECT_EQ(verdict(two_workloads(2.09)), "same");
  EXPECT_EQ(exit_code, 0);
  EXPECT_EQ(verdict(two_workloads(2.2, 0.2)), "same");
  EXPECT_EQ(verdict(two_workloads(1.8)), "faster");
  EXPECT_EQ(exit_code, 0);
  EXPECT_EQ(verdict(two_workloads(2.2)), "slower");
  EXPECT_EQ(exit_code, 1);
  EXPECT_THAT(render("csv"), HasSubstr("r2c-f32-32x32x32,2.2,2,3.63636,4,0.909091,slower"));
  EXPECT_EQ(verdict({timed(kInverse, "plan", 10), timed(kInverse, "cufft", 10)}), "lost");
  EXPECT_EQ(exit_code, 1);
  options.fail_on_regression = false;
  EXPECT_THAT(render("text"), HasSubstr("! Regression"));
  EXPECT_EQ(exit_code, 0);
}

TEST_F(Report, ASmallSlowdownIsARegressionOnlyIfManyWorkloadsShareIt) {
  options.compare = scratch / "other.db";
  options.fail_on_regression = true;
  Store other(*options.compare, Store::Access::write);
  const auto regresses = [&](int workloads, double slowdown) {
    Measurements before, after;
    for (int w = 0; w < workloads; ++w) {
      const Workload workload = parse_workload("r2c-f32-32x32x" + std::to_string(32 + w));
      before.insert(before.end(), {timed(workload, "plan", 2), timed(workload, "cufft", 8)});
      after.insert(after.end(), {timed(workload, "plan", 2 * slowdown), timed(workload, "cufft", 8)});
    }
    add_bench(other, before);
    add_bench(store, after);
    render("text");
    return exit_code == 1;
  };
  EXPECT_FALSE(regresses(1, 1.04));
  EXPECT_TRUE(regresses(1, 1.06));
  EXPECT_FALSE(regresses(2, 1.03));
  EXPECT_TRUE(regresses(8, 1.03));
  EXPECT_FALSE(regresses(32, 1.015));
}

TEST_F(Report, TwoGpusAreComparedBySpeedup) {
  add_bench(store, {timed(kForward, "plan", 20), timed(kForward, "cufft", 80)}, run("bench", kOtherGpu));
  options.compare = scratch / "other.db";
  Store other(*options.compare, Store::Access::write);
  add_bench(other, two_workloads());
  EXPECT_THAT(render("markdown"), AllOf(HasSubstr("Other card beside Test GPU"),
                                        HasSubstr("| r2c-f32-32x32x32 | +0.0% | same |")));
}

TEST_F(Report, BadRequestsAreRefused) {
  EXPECT_THAT(thrown_by([&] { render("pdf"); }).message, HasSubstr("use text, markdown"));
  options.fail_on_regression = true;
  EXPECT_THAT(thrown_by([&] { render("text"); }).message, HasSubstr("needs --compare"));
  options.compare = options.db;
  EXPECT_THAT(thrown_by([&] { render("text"); }).message, HasSubstr("no bench figures"));
  options.output = options.db;
  EXPECT_THAT(thrown_by([&] { render("text"); }).message, HasSubstr("this is a database"));
}

TEST_F(Report, LabelsStayText) {
  add_run(store, run("tune", {kHostile + "\xff", 90, 1, 0}), {tuned(kHostile, 1, 2)});
  EXPECT_THAT(render("text"), Not(HasSubstr("\x1b")));
  EXPECT_THAT(render("html"), Not(HasSubstr("<img")));
  EXPECT_THAT(render("markdown"), HasSubstr(R"(\<img src=x onerror=alert(1)\>\|\*a\*  \[2J)"));
  EXPECT_THAT(render("csv"), HasSubstr("\n\"'=1+1,\"\"</title>"));
  EXPECT_EQ(gpu()["workloads"][0]["recipe"], kHostile);
}

TEST(Interval, HoldsTheTrueTimeAboutNineteenTimesInTwenty) {
  std::mt19937 random(2);
  std::normal_distribution noise(0.0, 0.1);
  int held = 0;
  for (int round = 0; round < 400; ++round) {
    std::vector<reports::Estimate> times;
    for (int workload = 0; workload < 8; ++workload) {
      Samples samples;
      for (int i = 0; i < 15; ++i) {
        samples.calls.push_back(6 + noise(random));
        samples.overhead.push_back(1 + noise(random));
      }
      times.push_back(*reports::time_of(samples));
    }
    const auto mean = reports::geometric_mean(times);
    held += mean->low() < 5 && 5 < mean->high() ? 1 : 0;
  }
  EXPECT_NEAR(held, 380, 14);
}

// A campaign with something for every table and chart.
void add_campaign(Store& store, const GpuModel& gpu) {
  std::vector<Workload> workloads{kThird};
  for (const int64_t n : {32, 64, 96, 128, 192, 256}) {
    for (const Kind kind : {Kind::r2c, Kind::c2r}) workloads.push_back({kind, Precision::f32, n, n, n});
  }
  workloads.push_back(parse_workload("ic2c-f64-1024x1024x1024-b1000-inplace"));
  const auto tuning = store.begin_run(run("tune", gpu), workloads);
  const auto accuracy = store.begin_run(run("accuracy", gpu), {});
  Measurements figures;
  for (const Workload& workload : std::span(workloads).subspan(1)) {
    const double us = 2 + static_cast<double>(workload.points()) / 1e5;
    std::vector trials{trial(0, Outcome::ok, 3 * us), trial(1, Outcome::ok, 1.2 * us),
                       trial(2, Outcome::ok, us)};
    trials[0].family = "<img src=x>";
    store.record(tuning, workload, trials);
    store.record(tuning, tuned(std::string(200, 'r'), us, 2 * us, workload));
    store.record(accuracy, std::vector<Accuracy>{{workload, "plan", "noise", false, 1.5e-7},
                                                 {workload, "cufft", "noise", false, 2e-7}});
    figures.insert(figures.end(), {timed(workload, "plan", us), timed(workload, "cufft", 0.7 * us + 9),
                                   timed(workload, "copy", us / 3)});
  }
  add_bench(store, figures, run("bench", gpu));
}

TEST_F(Report, ThePageHoldsUpInChromiumOnAPhoneAndADesktop) {
  if (std::system("chromium --version >/dev/null 2>&1") != 0) GTEST_SKIP() << "needs Chromium";
  add_campaign(store, {kHostile, 90, 132, 0});
  options.output = scratch / "report.html";
  EXPECT_EQ(render("html"), "");
  std::filesystem::copy(PROBE, scratch / "probe.html");

  setenv("PAGES", scratch.path().c_str(), 1);
  // Chromium's sandbox does not start as root or in most containers.
  ASSERT_EQ(std::system(R"(cd "$PAGES" && HOME=$PWD chromium --headless --no-sandbox --disable-gpu )"
                        R"(--disable-background-networking --disable-component-update )"
                        R"(--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile )"
                        R"(--allow-file-access-from-files --dump-dom "file://$PWD/probe.html" >dom 2>log)"),
            0)
      << read_file(scratch / "log", 1 << 20);
  const std::string dom = read_file(scratch / "dom", 1 << 20);
  const size_t start = dom.find("<pre>") + std::strlen("<pre>");
  const json views = json::parse(dom.substr(start, dom.find("</pre>") - start));

  ASSERT_EQ(views.size(), 2);
  EXPECT_EQ(views[1]["scrolling_tables"], 0);
  for (const json& view : views) {
    EXPECT_EQ(view["overflow"], 0);
    EXPECT_EQ(view["shown_at_first"],
              json::array({"Speedup over cuFFT", "Time in plain copies of the grid"}));
    EXPECT_EQ(view["charts"], 6);
    EXPECT_EQ(view["clipped"], 0);
    EXPECT_GE(view["smallest_label"], 8.5);
    EXPECT_EQ(view["active"], 0);
    EXPECT_EQ(view["flagged_differs"], true);
    EXPECT_THAT(view["heading"].get<std::string>(), StartsWith(kHostile));
  }
}

}  // namespace
}  // namespace fftune
