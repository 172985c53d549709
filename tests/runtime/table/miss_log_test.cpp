#include "runtime/table/miss_log.hpp"

#include <gtest/gtest.h>

#include <list>
#include <map>

#include "runtime/support/text.hpp"
#include "support/child.hpp"
#include "support/scratch.hpp"

namespace fftune {
namespace {

TEST(MissLog, ManyProcessesEachAppendEachWorkloadOnce) {
  constexpr int kProcesses = 16;
  constexpr int kWorkloads = 200;
  const Scratch scratch;
  std::list<Child> ranks;
  for (int i = 0; i < kProcesses; ++i) {
    ranks.emplace_back([&](const Child::Ready&) {
      setenv("FFTUNE_LOG_MISSES", (scratch / "misses").c_str(), 1);
      for (int n = 0; n < 2 * kWorkloads; ++n) log_miss({.nx = 1 + n % kWorkloads});
    });
  }
  for (Child& rank : ranks) ASSERT_EQ(rank.end(), 0);

  std::string text = read_file(scratch / "misses", 1 << 20);
  ASSERT_TRUE(text.ends_with('\n'));
  text.pop_back();
  std::map<Workload, int> counts;
  for (const std::string_view line : split(text, '\n')) ++counts[parse_workload(line)];
  EXPECT_EQ(std::ssize(counts), kWorkloads);
  for (const auto& [missed, count] : counts) EXPECT_EQ(count, kProcesses) << to_string(missed);
}

TEST(MissLog, UnwritableFileIsReported) {
  const Scratch scratch;
  setenv("FFTUNE_LOG_MISSES", (scratch / "absent/misses").c_str(), 1);
  EXPECT_FALSE(log_miss({}));
  unsetenv("FFTUNE_LOG_MISSES");
  EXPECT_TRUE(log_miss({}));
}

}  // namespace
}  // namespace fftune
