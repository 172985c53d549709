// What `fftune tune` leaves behind when something goes wrong, and what running it again makes of that.
#include <fmt/format.h>

#include <random>
#include <regex>
#include <thread>

#include "support/child.hpp"
#include "tuner/command.hpp"

namespace fftune {
namespace {

namespace fs = std::filesystem;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;

class Recovery : public CommandTest {
 protected:
  // Signals the process group, as a terminal does, a while after it has printed so many lines.
  Ran interrupt(const std::string& arguments, int signal, int lines, std::chrono::microseconds delay) const {
    const MemoryFile errors;
    Child command([&](const Child::Ready& ready) {
      setpgid(0, 0);
      std::signal(SIGINT, SIG_DFL);
      dup2(errors.descriptor.get(), STDOUT_FILENO);
      dup2(errors.descriptor.get(), STDERR_FILENO);
      Words words = command_line(arguments);
      std::vector<char*> pointers(words.size() + 1);
      std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
      ready();
      execvp(pointers[0], pointers.data());
    });
    command.ready();
    while (std::ranges::count(errors.read(), '\n') < lines && command.running())
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    std::this_thread::sleep_for(delay);
    kill(-command.pid(), signal);
    const int status = command.end();
    return {WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status), "", errors.read()};
  }

  static Words announced(const std::string& log, const std::string& news) {
    const std::regex line(R"(\] (\S+): )" + news);
    return {std::sregex_token_iterator(log.begin(), log.end(), line, 1), {}};
  }

  bool has_schema() const {
    return fs::exists(scratch / "a.db") && !query("SELECT name FROM sqlite_schema").empty();
  }

  Words tuned() const { return query("SELECT workload FROM results WHERE status = 'tuned'"); }

  std::vector<fs::path> cache_entries() const {
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(scratch / ".cache/fftune")) {
      if (entry.is_regular_file()) files.push_back(entry);
    }
    return files;
  }

  void make_stale() const {
    query("UPDATE runs SET source_digest = 'older'");
    query("UPDATE results SET source_digest = 'older'");
  }
};

TEST_F(Recovery, SixtyKillsAtRandomMomentsLoseNothingAndTheSameCommandResumes) {
  const std::string workloads = "8 12 16";
  succeed("tune --rehearse b200 --effort quick --db whole.db --cache other " + workloads);
  const std::string uninterrupted = plans("whole.db");

  std::mt19937 random(5);
  Words trials, results;
  for (int kills = 0, round = 0; kills < 60; ++round) {
    SCOPED_TRACE(round);
    ASSERT_LT(round, 2000) << "the command keeps ending before the signal";
    const int signal = kills % 3 == 0 ? SIGINT : SIGKILL;
    const int lines = static_cast<int>(random() % 3 == 0 ? 0 : std::ssize(results) + 1 + random() % 2);
    const Ran ran =
        interrupt(rehearse + workloads, signal, lines, std::chrono::microseconds(random() % 40000));
    ASSERT_THAT(ran.code, testing::AnyOf(0, -signal)) << ran.errors;
    kills += ran.code == 0 ? 0 : 1;
    if (results.empty() && !has_schema()) continue;

    ASSERT_THAT(query("PRAGMA integrity_check"), ElementsAre("ok"));
    ASSERT_THAT(bans(), IsEmpty());
    const Words finished =
        query("SELECT run || workload || number || outcome FROM trials WHERE outcome <> 'started'");
    ASSERT_THAT(finished, IsSupersetOf(trials));
    ASSERT_THAT(tuned(), IsSupersetOf(results));
    ASSERT_THAT(tuned(), IsSupersetOf(announced(ran.errors, "rehearsed")));
    trials = finished;
    results = tuned();
    if (results.size() < 12) continue;

    ASSERT_EQ(announced(succeed(rehearse + workloads).errors, "already done").size(), 12);
    ASSERT_TRUE(plans() == uninterrupted);
    fs::remove(scratch / "a.db");
    trials = results = {};
  }
  succeed(rehearse + workloads);
  EXPECT_EQ(tuned().size(), 12);
  EXPECT_TRUE(plans() == uninterrupted);
}

TEST_F(Recovery, AFullDiskEndsTheRunWithAdviceAndTheSameCommandResumes) {
  const std::string workloads = "8 12 16";
  succeed("tune --rehearse b200 --effort quick --db whole.db " + workloads);
  const Words little_room{"prlimit", fmt::format("--fsize={}", fs::file_size(scratch / "whole.db") * 2 / 3)};
  const Ran full = fftune(rehearse + workloads, little_room);
  EXPECT_EQ(full.code, 1);
  EXPECT_THAT(full.errors, HasSubstr("make room on the disk"));
  EXPECT_THAT(query("PRAGMA integrity_check"), ElementsAre("ok"));
  const Words kept = announced(full.errors, "rehearsed");
  EXPECT_THAT(kept, testing::Not(IsEmpty()));
  EXPECT_THAT(announced(succeed(rehearse + workloads).errors, "already done"), IsSupersetOf(kept));
  EXPECT_TRUE(plans() == plans("whole.db"));
}

TEST_F(Recovery, AFullDiskLeavesTheOldTableAndReport) {
  succeed(rehearse + "r2c-f32-16");
  for (const std::string command : {"export", "report --format html"}) {
    write_atomically(scratch / "output", "as it was");
    EXPECT_EQ(fftune(command + " --db a.db -o output", {"prlimit", "--fsize=1000"}).code, 1);
    EXPECT_EQ(bytes_of("output"), "as it was");
  }
}

TEST_F(Recovery, ADamagedCacheHeals) {
  succeed(rehearse + "16");
  const std::string sound = plans();
  std::map<fs::path, std::string> damaged;
  for (const fs::path& entry : cache_entries()) {
    std::string bytes = bytes_of(entry);
    bytes[bytes.size() / 2] ^= 1;
    bytes.resize(std::array{bytes.size(), bytes.size() / 3, size_t{0}}[damaged.size() % 3]);
    write_atomically(entry, damaged[entry] = bytes);
  }
  ASSERT_GE(damaged.size(), 3);
  fs::remove(scratch / "a.db");
  succeed(rehearse + "16");
  EXPECT_TRUE(plans() == sound);

  // Nothing needs compiling any more, so a broken compiler goes unnoticed.
  for (const auto& [entry, bytes] : damaged) EXPECT_TRUE(bytes_of(entry) != bytes) << entry;
  fs::remove(scratch / "a.db");
  succeed(rehearse + "16", {plant_compiler(scratch / "bin", "fftune_pass", first_doing("undeclared_name"))});
}

TEST_F(Recovery, AReadOnlyHomeStopsNothing) {
  succeed(rehearse + "r2c-f32-16", {"HOME=/proc"});  // not even root can write there
  EXPECT_THAT(tuned(), ElementsAre("r2c-f32-16"));
}

TEST_F(Recovery, AForeignOrNewerDatabaseIsRefusedUntouched) {
  succeed(rehearse + "r2c-f32-16");
  fs::copy(scratch / "a.db", scratch / "good.db");
  for (const auto& [change, advice] :
       {std::pair("user_version = 99", "upgrade fftune"), {"application_id = 7", "not an fftune database"}}) {
    query(fmt::format("PRAGMA {}", change));
    const std::string before = bytes_of("a.db");
    for (const std::string& command : Words{rehearse + "8", "export --db a.db -o table", "report --db a.db",
                                            "merge --db a.db good.db", "merge --db good.db a.db"}) {
      const Ran ran = fftune(command);
      EXPECT_EQ(ran.code, 2) << command;
      EXPECT_THAT(ran.errors, HasSubstr(advice)) << command;
      EXPECT_TRUE(bytes_of("a.db") == before) << command;
    }
  }
}

TEST_F(Recovery, ABudgetEndsWorkUnderWayAndLeavesTheRestUntuned) {
  succeed(rehearse + "r2c-f32-16");
  write_script(scratch / "bin/c++", "[ $1 = --version ] || exec sleep 1000");
  const Words stuck{fmt::format("PATH={}:{}", (scratch / "bin").string(), std::getenv("PATH"))};
  const Ran ran = succeed(rehearse + "16 --budget 1", stuck);
  EXPECT_EQ(announced(ran.errors, "untuned").size(), 3);
  EXPECT_THAT(ran.out, HasSubstr("r2c-f64-16: untuned: the budget ran out"));
  EXPECT_THAT(bans(), IsEmpty());
  Words statuses;
  for (const nlohmann::json gpu = report(); const auto& row : gpu["workloads"])
    statuses.push_back(row["status"]);
  EXPECT_THAT(statuses, ElementsAre("rehearsed", "untuned", "untuned", "untuned"));

  succeed(rehearse + "16");
  EXPECT_EQ(exported().size(), 4);
}

TEST_F(Recovery, AStalePlanIsKeptAndShownUntilTuningReplacesIt) {
  succeed(rehearse + "r2c-f32-16");
  make_stale();
  EXPECT_EQ(report()["workloads"][0]["warnings"], nlohmann::json::array({"stale"}));
  EXPECT_TRUE(exported().at(0).evidence.stale);

  EXPECT_THAT(announced(succeed(rehearse + "r2c-f32-16").errors, "rehearsed"), ElementsAre("r2c-f32-16"));
  EXPECT_EQ(report()["workloads"][0]["warnings"], nlohmann::json::array());
  EXPECT_FALSE(exported().at(0).evidence.stale);
}

TEST_F(Recovery, AFailedRunDisplacesNothingAndCostsNoOtherWorkload) {
  succeed(rehearse + "r2c-f64-16");
  make_stale();
  const std::string before = plans();
  const Words crashing{plant_compiler(scratch / "bin", kF64Kernel, first_doing(kCrash))};
  const Ran ran = fftune(rehearse + "--cache other r2c-f64-16", crashing);
  EXPECT_EQ(ran.code, 1);
  EXPECT_THAT(ran.out, HasSubstr("r2c-f64-16: failed"));
  EXPECT_THAT(bans(), Each(HasSubstr("Segmentation fault")));
  EXPECT_TRUE(plans() == before);

  EXPECT_EQ(fftune(rehearse + "--cache other c2r-f64-16 c2r-f32-16", crashing).code, 1);
  EXPECT_THAT(tuned(), testing::UnorderedElementsAre("r2c-f64-16", "c2r-f32-16"));
}

}  // namespace
}  // namespace fftune
