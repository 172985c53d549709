// What users of the first release stored, and the commands that they wrote.
#include "tuner/command.hpp"

namespace fftune {
namespace {

using testing::HasSubstr;

class FirstRelease : public CommandTest {
 protected:
  FirstRelease() {
    std::filesystem::copy(in_source("tests/release/measured.db"), scratch / "a.db");
    std::filesystem::copy(in_source("tests/release/measured.fftune"), scratch / "a.fftune");
  }
};

TEST_F(FirstRelease, ItsDatabaseGivesItsTableAgainAfterAMerge) {
  succeed("merge --db all.db a.db");
  Entries entries = exported("all.db");
  for (Entry& entry : entries) entry.evidence.stale = false;
  EXPECT_EQ(entries.size(), 3);
  EXPECT_TRUE(encode_table(entries) == bytes_of("a.fftune"));
}

TEST_F(FirstRelease, ItsDatabaseGivesTheFiguresThatItReported) {
  const auto then = nlohmann::json::parse(read_file(in_source("tests/release/measured.json"), 1 << 20));
  const auto now = nlohmann::json::parse(succeed("report --format json --db a.db").out).flatten();
  const auto figures = then.flatten();
  ASSERT_GT(figures.size(), 100);
  for (const auto& [path, value] : figures.items()) {
    if (path.find("/warnings") != std::string::npos) continue;
    ASSERT_TRUE(now.contains(path)) << path;
    if (value.is_number_float()) {
      EXPECT_NEAR(now[path].get<double>(), value.get<double>(), 1e-9 * value.get<double>()) << path;
    } else {
      EXPECT_EQ(now[path], value) << path;
    }
  }
}

TEST_F(FirstRelease, ItsTableIsListedWithItsEvidence) {
  const auto listing = nlohmann::json::parse(succeed("inspect a.fftune --json").out);
  EXPECT_EQ(listing["version"], 1);
  EXPECT_EQ(listing["entries"][0]["workload"], "r2c-f32-16x16x16");
  EXPECT_EQ(listing["entries"][0]["status"], "measured");
  EXPECT_GT(listing["entries"][0]["time_us"], 0);
}

TEST_F(FirstRelease, ItsDatabaseTakesNewRuns) {
  succeed(rehearse + "r2c-f32-16");
  EXPECT_EQ(exported().size(), 4);
}

TEST_F(FirstRelease, EveryCommandStillHasItsFlags) {
  const std::string claim = " --device --budget --when-busy --lock-dir --lock-clocks";
  const std::string tuning = " --effort --objective --shard --cache --rehearse --limits" + claim;
  for (const std::string& line :
       Words{"campaign -o --output" + tuning, "tune --db" + tuning, "workloads",
             "verify --table --device --budget", "accuracy --db --device",
             "bench --table --import --baseline --db" + claim,
             "export --db -o --output --gpu --objective --include-marked", "inspect --json --rebuild",
             "merge --db", "report --db --format -o --output --compare --fail-on-regression"}) {
    const auto words = split(line, ' ');
    const std::string help = succeed(std::string(words[0]) + " --help").out;
    for (const std::string_view word : words) EXPECT_THAT(help, HasSubstr(std::string(word)));
  }
}

}  // namespace
}  // namespace fftune
