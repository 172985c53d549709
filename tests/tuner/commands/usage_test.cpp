#include "tuner/command.hpp"
#include "tuner/commands/gpu/commands.hpp"

namespace fftune {
namespace {

using testing::HasSubstr;
using Usage = CommandTest;

TEST_F(Usage, EveryCommandIsListedAndItsHelpShowsAnExample) {
  const std::string overview = succeed("--help").out;
  EXPECT_THAT(overview, HasSubstr("Example:\n  fftune "));
  for (const std::string command : {"campaign", "workloads", "tune", "export", "inspect", "verify", "bench",
                                    "accuracy", "report", "merge"}) {
    EXPECT_THAT(overview, HasSubstr("\n  " + command + " "));
    EXPECT_THAT(succeed(command + " --help").out, HasSubstr("Example:\n  fftune " + command + " "));
  }
}

TEST_F(Usage, ResultsGoToStandardOutput) {
  const Ran ran = succeed("workloads R2C-fp32-1x8x8-b1 c2c-double-4");
  EXPECT_EQ(ran.out, "r2c-f32-8x8\nc2c-f64-4\n");
  EXPECT_EQ(ran.errors, "");
}

TEST_F(Usage, BadUsageOrInputExitsWithTwoNamesTheCauseAndCreatesNothing) {
  write_atomically(scratch / "grids.csv", "kind,precision,nz,ny,nx\nr2c,f32,8,8,8\nr2c,f32,8,8,0\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "no command was given"},
      {"tuen 8", "'tuen' is no command; the commands are campaign, tune, "},
      {"campaign 8 --rehearse b200 -o grids.csv/folder", "fftune: grids.csv/folder: Not a directory"},
      {"campaign 8 --rehearse b200 -o grids.csv", "fftune: grids.csv: "},
      {"tune 8", "--db"},
      {rehearse + "8 --frobnicate", "--frobnicate"},
      {rehearse + "r2c-f16-8", "f16"},
      {rehearse + "grids.csv", "grids.csv:3"},
      {rehearse + "8 --shard 2/2", "--shard"},
      {rehearse + "8 --budget 0", "--budget"},
      {rehearse + "8 --budget nan", "--budget"},
      {rehearse + "8 --limits a100", "--limits"},
      {"tune 8 --db a.db --rehearse h1000", "h1000"},
      {"campaign grids.csv --rehearse b200 -o folder", "grids.csv:3"},
      {"campaign 8 --rehearse b200 --shard 3 -o folder", "--shard"},
      {"campaign 8 --rehearse b200 --install -o folder", "--install"},
      {"export --db absent.db", "-o TABLE, --install or both"},
      {"export --db absent.db -o table", "absent.db"},
      {"report --db absent.db", "absent.db"},
      {"merge --db a.db absent.db", "absent.db"},
      {"inspect grids.csv", "not a plan table"},
      {"verify --table grids.csv", "not a plan table"},
      {"bench --db a.db", "--table"},
      {"bench --db a.db --table grids.csv --frobnicate", "--frobnicate"},
  };
  for (const auto& [arguments, cause] : cases) {
    SCOPED_TRACE(arguments);
    const Ran ran = fftune(arguments);
    EXPECT_EQ(ran.code, 2);
    EXPECT_EQ(ran.out, "");
    EXPECT_THAT(ran.errors, HasSubstr(cause));
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
  }
}

TEST_F(Usage, AnOutputInNoFolderOrOverADatabaseExitsWithTwo) {
  succeed(rehearse + "r2c-f32-16");
  std::filesystem::copy(scratch / "a.db", scratch / "other.db");
  for (const std::string command : {"export --db a.db -o ", "report --db a.db -o "}) {
    for (const std::string output : {"absent/file", "other.db", "."}) {
      const Ran ran = fftune(command + output);
      EXPECT_EQ(ran.code, 2) << command << output;
      EXPECT_THAT(ran.errors, HasSubstr(output + ": "));
    }
  }
  EXPECT_TRUE(bytes_of("other.db") == bytes_of("a.db"));
}

TEST_F(Usage, AShortageOfMemoryIsSaidInWords) {
  write_atomically(scratch / "huge.fftune", "");
  std::filesystem::resize_file(scratch / "huge.fftune", kMaxTableBytes);
  const Ran ran = fftune("inspect huge.fftune", {"prlimit", "--data=500000000"});
  EXPECT_EQ(ran.code, 1);
  EXPECT_THAT(ran.errors, HasSubstr("out of memory on the host"));
}

TEST(BenchFilter, ANameEndsInItsProtocolAndThePrintedNameMatchesToo) {
  for (const char* filter : {"", "all", "warm$", "^r2c-f32-8/warm$", "/warm/", "-cold$"})
    EXPECT_TRUE(filter_selects(filter, "r2c-f32-8/warm")) << filter;
  for (const char* filter : {"cold$", "-warm$", "-warm/"})
    EXPECT_FALSE(filter_selects(filter, "r2c-f32-8/warm")) << filter;
  EXPECT_ANY_THROW(filter_selects("(", "r2c-f32-8/warm"));
}

TEST_F(Usage, ACommandThatFindsNoGpuExitsWithOne) {
  succeed(rehearse + "r2c-f32-16");
  exported();
  for (const std::string command :
       {"tune 8 --db a.db", "campaign 8 -o folder", "verify --table exported.fftune",
        "bench --table exported.fftune --db a.db", "accuracy 8 --db a.db"}) {
    const Ran ran = fftune(command, {"CUDA_VISIBLE_DEVICES="});
    EXPECT_EQ(ran.code, 1) << command;
    EXPECT_THAT(ran.errors, HasSubstr("cannot find a GPU")) << command;
  }
}

TEST_F(Usage, ASecondWriterIsToldWhoTheFirstIs) {
  const Store writer(scratch / "a.db", Store::Access::write);
  const Ran ran = fftune(rehearse + "8");
  EXPECT_EQ(ran.code, 1);
  EXPECT_THAT(ran.errors, HasSubstr("process " + std::to_string(getpid())));
}

}  // namespace
}  // namespace fftune
