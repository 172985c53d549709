#include "tuner/commands/tuning/campaign.hpp"

#include <fmt/format.h>

#include <chrono>
#include <clocale>
#include <locale>
#include <sstream>
#include <thread>

#include "harness/machine/gpu_info.hpp"
#include "probe/gpu_kernels.hpp"
#include "support/child.hpp"
#include "support/gpu.hpp"
#include "tuner/command.hpp"

namespace fftune {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kTooLarge = "r2c-f64-1024x1024x1024-b512";
constexpr const char* kBytesNeededAndFree =
    "b512: failed: too large: .* needs [0-9]+ bytes and [0-9]+ are free";

using Rehearsal = CommandTest;

TEST_F(Rehearsal, ACampaignLeavesATableAndAReportThatClaimNoSpeed) {
  const Ran ran = succeed("campaign 8x8x12 r2c-f32-1031 --rehearse b200 -o out");
  for (const std::string& text : {ran.out, bytes_of("out/report.html")}) {
    EXPECT_THAT(text, HasSubstr("no speed is claimed"));
    EXPECT_THAT(text, HasSubstr("c2r-f64-8x8x12"));
    EXPECT_THAT(text, Not(ContainsRegex("[0-9]\\.[0-9]+ ?(x|×|us|µs)")));
  }
  const nlohmann::json gpu = report("out/fftune.db");
  EXPECT_TRUE(gpu["headline"].is_null());
  ASSERT_EQ(gpu["workloads"].size(), 5);
  for (const auto& row : gpu["workloads"]) {
    EXPECT_EQ(row["status"], row["workload"] == "r2c-f32-1031" ? "cufft" : "rehearsed");
    EXPECT_TRUE(row["speedup"].is_null() && row["times_us"].empty() && row["tuning"].is_null()) << row;
  }
  const auto table = nlohmann::json::parse(succeed("inspect out/plans.fftune --json").out);
  ASSERT_EQ(table["entries"].size(), 5);
  for (const auto& entry : table["entries"]) {
    EXPECT_EQ(entry["status"], "rehearsed");
    EXPECT_TRUE(entry["time_us"].is_null());
  }
  exported("out/fftune.db");
  EXPECT_TRUE(bytes_of("exported.fftune") == bytes_of("out/plans.fftune"));
}

TEST_F(Rehearsal, ACampaignKeepsTheEntriesOfEarlierOnes) {
  succeed("campaign r2c-f32-8x8x8 --rehearse h100 -o d");
  succeed("campaign c2r-f64-6x10x12 --objective cold --rehearse h100 -o d");
  EXPECT_EQ(read_table(scratch / "d/plans.fftune").size(), 2);
}

TEST_F(Rehearsal, AnEmptyShardSaysSoAndIsNoFailure) {
  EXPECT_THAT(succeed("campaign r2c-f32-8 --shard 1/2 --rehearse h100 -o d").errors,
              testing::AllOf(HasSubstr("Shard 1/2 is empty"), Not(HasSubstr("tune first"))));
}

TEST_F(Rehearsal, RebuildingTellsIdenticalCubinsFromOthers) {
  succeed(rehearse + "r2c-f32-8x12 c2r-f64-16 c2c-f32-10");
  Entries entries = exported();
  EXPECT_THAT(succeed("inspect exported.fftune --rebuild").out, HasSubstr("3 identical, 0 different"));
  entries[0].program->variants[0].steps[0].code = entries[1].program->variants[0].steps[0].code;
  entries[1].evidence.recipe = "retired | x16";
  write_atomically(scratch / "altered.fftune", encode_table(entries));
  const Ran ran = fftune("inspect altered.fftune --rebuild");
  EXPECT_EQ(ran.code, 1);
  EXPECT_THAT(ran.out, HasSubstr("there is no family 'retired'"));
  EXPECT_THAT(ran.out, HasSubstr("1 identical, 2 different"));
}

TEST_F(Rehearsal, AWorkloadTooLargeForTheHostFailsAlone) {
  const Ran ran = fftune(rehearse + kTooLarge + " r2c-f32-16 r2c-f64-8192x8192x8192");
  EXPECT_THAT(ran.out, ContainsRegex("x8192: failed: too large: [a-z0-9 ]*; free some memory"));
  EXPECT_EQ(ran.code, 1);
  EXPECT_THAT(ran.out, ContainsRegex(kBytesNeededAndFree));
  EXPECT_THAT(ran.out, HasSubstr("r2c-f32-16: rehearsed"));
}

TEST_F(Rehearsal, ShardsShareOutTheWorkloadsAndMergeInAnyOrder) {
  succeed(rehearse + "8 16");
  for (int shard = 0; shard < 3; ++shard) {
    succeed(fmt::format("tune 8 16 --rehearse b200 --effort quick --shard {0}/3 --db {0}.db", shard));
    EXPECT_THAT(exported(fmt::format("{}.db", shard)), testing::SizeIs(testing::AnyOf(2, 3)));
  }
  succeed("merge --db up.db 0.db 1.db 2.db");
  succeed("merge --db down.db 2.db 1.db 0.db 1.db");
  EXPECT_EQ(query("SELECT workload FROM results", "down.db").size(), 8);
  EXPECT_TRUE(encode_table(exported("up.db")) == encode_table(exported("down.db")));
  EXPECT_TRUE(plans("up.db") == plans());
}

TEST_F(Rehearsal, OneTableHoldsSeveralGpuModels) {
  succeed(rehearse + "r2c-f32-16");
  succeed("tune r2c-f32-16 --rehearse a100 --db other.db");
  succeed("merge --db a.db other.db");
  std::vector<int> architectures;
  for (const Entry& entry : exported()) architectures.push_back(entry.gpu.architecture);
  EXPECT_THAT(architectures, testing::UnorderedElementsAre(80, 100));
}

// The command never adopts the environment's locale, so the same code also runs in a process that has.
TEST_F(Rehearsal, ADecimalCommaChangesNoKernelDatabaseOrTable) {
  const std::string german = scratch / "de_DE";
  ASSERT_EQ(Process({"localedef", "-i", "de_DE", "-f", "ISO-8859-1", german}).wait(), 0)
      << "this test needs the package `locales`";
  const std::string workloads = "r2c-f32-20x1400 c2r-f64-6x10x14";
  succeed("campaign --rehearse b200 -o plain --cache plain/cache " + workloads, {"LC_ALL=C"});
  succeed("campaign --rehearse b200 --budget 500.5 -o asked --cache asked/cache " + workloads,
          {"LOCPATH=" + scratch.path().string(), "LC_ALL=de_DE"});
  Child adopter([&](const Child::Ready&) {
    setenv("LOCPATH", scratch.path().c_str(), 1);
    std::locale::global(std::locale("de_DE"));
    if (std::to_string(0.5)[1] != ',') throw std::runtime_error("the locale has no decimal comma");
    std::ostringstream out;
    _exit(run_campaign({{.workloads = {"r2c-f32-20x1400", "c2r-f64-6x10x14"},
                         .cache = scratch / "adopted/cache",
                         .rehearse = "b200",
                         .worker = built("libexec/fftune/fftune-worker")},
                        scratch / "adopted",
                        built("bin/fftune")},
                       out));
  });
  ASSERT_EQ(adopter.end(), 0);

  const std::string content =
      "SELECT workload || recipe || description || program || typeof(error) FROM results UNION "
      "SELECT workload || recipe || outcome || typeof(error) FROM trials UNION SELECT digest FROM blobs";
  for (const std::string folder : {"asked/", "adopted/"}) {
    SCOPED_TRACE(folder);
    EXPECT_EQ(query(content, folder + "fftune.db"), query(content, "plain/fftune.db"));
    EXPECT_TRUE(plans(folder + "fftune.db") == plans("plain/fftune.db"));
    EXPECT_TRUE(encode_table(exported(folder + "fftune.db")) == bytes_of(folder + "plans.fftune"));
    EXPECT_TRUE(succeed("report --format html --db " + folder + "fftune.db").out ==
                bytes_of(folder + "report.html"));
  }
}

struct Card {
  std::string name;
  int architecture;
  int shared_kib;
  bool dependent_launch;

  friend void PrintTo(const Card& card, std::ostream* out) { *out << card.name; }
};

class Target : public CommandTest, public testing::WithParamInterface<Card> {};

TEST_P(Target, ASampleOfTheStandardSuiteFitsCompilesAndPassesOnTheHost) {
  const Card& card = GetParam();
  succeed("tune r2c-f32-32x32x32 c2r-f32-80x80x112 r2c-f64-96x96x144 c2r-f64-64x64x64 --db a.db --rehearse " +
          card.name);
  const Entries entries = exported();
  ASSERT_EQ(entries.size(), 4);
  for (const Entry& entry : entries) {
    SCOPED_TRACE(to_string(entry.workload));
    ASSERT_TRUE(entry.program);
    EXPECT_LE(entry.evidence.error, entry.workload.precision == Precision::f32 ? 5e-7 : 2e-15);
    for (const Variant& variant : entry.program->variants) {
      for (const Step& step : variant.steps) {
        EXPECT_TRUE(step.code->starts_with("\177ELF"));
        EXPECT_NE(step.code->find(fmt::format("-arch sm_{} ", card.architecture)), std::string::npos);
        EXPECT_LE(step.shared_bytes, card.shared_kib << 10);
        EXPECT_TRUE(card.dependent_launch || !step.dependent);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Rehearsed, Target,
                         testing::Values(Card{"b200", 100, 227, true}, Card{"rtx5090", 120, 99, true},
                                         Card{"a100", 80, 163, false}, Card{"rtx4090", 89, 99, false}));

class GpuCampaign : public CommandTest {
 protected:
  void SetUp() override { FFTUNE_REQUIRE_GPU(); }

  Words without_nvml() const {
    write_atomically(scratch / "libnvidia-ml.so.1", "");  // found first, and cannot be loaded
    const char* others = std::getenv("LD_LIBRARY_PATH");
    return {fmt::format("LD_LIBRARY_PATH={}:{}", scratch.path().string(), others ? others : "")};
  }

  // Other tests in this process may hold a context.
  const std::string tune = "tune --effort quick --when-busy share --db a.db ";
};

TEST_F(GpuCampaign, AWorkloadTooLargeForTheCardFailsAlone) {
  const Ran ran = fftune(tune + kTooLarge + " r2c-f32-16x16x16");
  EXPECT_EQ(ran.code, 1) << ran.errors;
  EXPECT_THAT(ran.out, ContainsRegex(kBytesNeededAndFree));
  EXPECT_THAT(query("SELECT workload FROM results WHERE time_us > 0"),
              testing::ElementsAre("r2c-f32-16x16x16"));
}

TEST_F(GpuCampaign, TuningGoesOnWithoutNvml) {
  const Ran ran = succeed(tune + "r2c-f32-16x16x16", without_nvml());
  EXPECT_THAT(ran.errors, HasSubstr("cannot tell whether others use the GPU"));
  EXPECT_THAT(query("SELECT workload FROM results WHERE time_us > 0"),
              testing::ElementsAre("r2c-f32-16x16x16"));
}

TEST_F(GpuCampaign, WorkThatTheFirstLookMissedMarksEveryResult) {
  const std::jthread rival([](const std::stop_token& stop) {
    while (!stop.stop_requested()) enqueue_pause(nullptr);
    cudaDeviceSynchronize();
  });
  const Ran ran = fftune("tune --effort quick --db a.db r2c-f32-16x16x16", without_nvml());
  EXPECT_THAT(ran.errors, HasSubstr("others began to use it during the run, so the run is marked"));
  EXPECT_THAT(query("SELECT DISTINCT shared FROM runs JOIN results ON run = id WHERE status <> 'untuned'"),
              testing::ElementsAre("1"));
}

TEST_F(GpuCampaign, ThePlanInUseRacesEvenForAWorkloadThatWasDone) {
  const std::string name = "r2c-f32-24x24x24";
  succeed(tune + name);
  // A recipe that no search gives, so that only the table can have brought it.
  succeed("export --include-marked --db a.db -o used.fftune");
  Entries entries = read_table(scratch / "used.fftune");
  entries.at(0).evidence.recipe = "retired | x24";
  entries.at(0).program->workspace_per_item += 256;
  write_atomically(scratch / "used.fftune", encode_table(entries));

  succeed(tune + name, {"FFTUNE_PLANS=used.fftune"});
  EXPECT_THAT(query("SELECT recipe FROM trials WHERE phase = 'final' AND outcome = 'ok'"),
              testing::Contains("retired | x24"));
  EXPECT_THAT(succeed(tune + name, {"FFTUNE_PLANS=used.fftune"}).errors, HasSubstr("already done"));
}

TEST_F(GpuCampaign, VerifyingWaitsForTheLockAndFailsIfTheBudgetRunsOut) {
  const std::string verify =
      "verify --lock-dir locks --table " + in_source("tests/release/measured.fftune").string();
  const Ran hurried = fftune(verify + " --budget 0.001");
  EXPECT_EQ(hurried.code, 1);
  EXPECT_THAT(hurried.out, HasSubstr("The budget ran out before every entry was checked"));

  const Descriptor lock = lock_gpu(query_gpu(0).uuid, {.lock_dir = scratch / "locks"}, std::cerr);
  const Ran ran = fftune(verify + " --budget 0.001");
  EXPECT_EQ(ran.code, 1);
  EXPECT_THAT(ran.errors, HasSubstr("the budget ran out while waiting for the GPU: another fftune"));
}

TEST_F(GpuCampaign, MeasuringAccuracyWaitsForTheLock) {
  succeed(tune + "r2c-f32-16x16x16");
  Descriptor lock = lock_gpu(query_gpu(0).uuid, {.lock_dir = scratch / "locks"}, std::cerr);
  const MemoryFile output;
  Process accuracy(command_line("accuracy r2c-f32-16x16x16 --db a.db --lock-dir locks"), -1,
                   output.descriptor.get(), output.descriptor.get());
  const Deadline deadline = after(60);
  while (output.read().find("waiting for the GPU: another fftune") == std::string::npos) {
    ASSERT_TRUE(Clock::now() < deadline) << output.read();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  const std::string runs = "SELECT id FROM runs WHERE command = 'accuracy'";
  EXPECT_THAT(query(runs), testing::IsEmpty());

  lock = Descriptor();
  EXPECT_EQ(accuracy.wait(), 0) << output.read();
  EXPECT_THAT(query(runs), testing::SizeIs(1));
}

TEST_F(GpuCampaign, AStaleWinnerIsCheckedFirstAndRacesAgain) {
  succeed(tune + "r2c-f32-32x32x32");
  const Words old_recipe = query("SELECT recipe FROM results WHERE status = 'tuned'");
  ASSERT_EQ(old_recipe.size(), 1);
  query("UPDATE runs SET source_digest = 'older'");
  query("UPDATE results SET source_digest = 'older'");
  succeed(tune + "r2c-f32-32x32x32");
  const std::string new_trials =
      "SELECT recipe FROM trials JOIN runs ON run = id WHERE source_digest <> 'older' AND ";
  EXPECT_EQ(query(new_trials + "number = 0 AND phase = 'check'"), old_recipe);
  EXPECT_THAT(query(new_trials + "phase = 'final' AND outcome = 'ok'"), testing::Contains(old_recipe[0]));
}

}  // namespace
}  // namespace fftune
