// Merges 1,000,000 trials from four shards and reports on them. Exits 1 if either takes more than 10 s, or
// the process more than 500 MiB. It needs about 1 GB in the temporary folder.
#include <fmt/format.h>
#include <sys/resource.h>

#include <chrono>
#include <random>
#include <sstream>

#include "reports/report.hpp"
#include "support/records.hpp"
#include "support/scratch.hpp"

namespace fftune {
namespace {

constexpr int kShards = 4;
constexpr int kWorkloadsPerShard = 50;
constexpr int kTrialsPerWorkload = 5000;
constexpr double kMaxSeconds = 10;
constexpr int64_t kMaxMebibytes = 500;

void write_shard(const std::filesystem::path& path, int shard) {
  std::mt19937 random(shard);
  std::uniform_real_distribution time(3.0, 9.0);
  Store store(path, Store::Access::write);
  const Run run = store.begin_run(sample::run(), {});
  for (int i = 0; i < kWorkloadsPerShard; ++i) {
    const Workload workload{.nz = 32 + i, .ny = 32 + shard, .nx = 128};
    std::vector<Trial> trials;
    for (int number = 0; number < kTrialsPerWorkload; ++number) {
      Trial& trial = trials.emplace_back(sample::trial(number));
      const size_t samples = 2 + random() % 14;
      trial.recipe.resize(200, 'r');
      trial.samples = {std::vector(samples, time(random)), std::vector(samples, 1.0)};
    }
    store.record(run, workload, trials);
    store.record(run, sample::tuned(to_string(workload), 2, 4, workload));
  }
}

bool within_time(const char* name, const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  fmt::print("{:<12} {:6.2f} s\n", name, taken.count());
  return taken.count() <= kMaxSeconds;
}

bool run_benchmark() {
  const Scratch scratch;
  const auto merged = scratch / "merged.db";
  for (int shard = 0; shard < kShards; ++shard) write_shard(scratch / std::to_string(shard), shard);

  const auto merge = [&] {
    Store store(merged, Store::Access::write);
    for (int shard = 0; shard < kShards; ++shard) store.merge(scratch / std::to_string(shard));
  };
  bool passed = within_time("merge", merge);
  passed &= within_time("merge again", merge);
  passed &= within_time("report", [&] {
    std::ostringstream page;
    run_report({.db = merged, .format = "html"}, page);
  });

  const Store store(merged, Store::Access::read);
  int trials = 0;
  for (const Winner& winner : store.winners()) {
    store.visit_trials(winner.run, winner.result.workload, [&](const Trial&) { ++trials; });
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const int64_t mebibytes = usage.ru_maxrss >> 10;
  fmt::print("{} trials in a file of {} MiB; peak memory {} MiB\n", trials,
             std::filesystem::file_size(merged) >> 20, mebibytes);
  return passed && mebibytes <= kMaxMebibytes && trials == kShards * kWorkloadsPerShard * kTrialsPerWorkload;
}

}  // namespace
}  // namespace fftune

int main() { return fftune::run_benchmark() ? 0 : 1; }
