// Plans with a null table, as a user's program makes them: how long creating each takes, and its `warm`
// speedup over cuFFT. The environment decides where they come from. Usage: on_demand_benchmark
// [--only-create] WORKLOAD... Take speedups in a second run, on stored plans: right after planning, the
// baseline has come out up to 6% slow.
#include <fmt/format.h>

#include <cmath>

#include "fftune/fftune.hpp"
#include "probe/timing/timing.hpp"
#include "runtime/fallback/fallback.hpp"
#include "runtime/launch/launcher.hpp"
#include "runtime/launch/plan.hpp"
#include "runtime/support/clock.hpp"
#include "runtime/table/lookup.hpp"

namespace fftune {
namespace {

constexpr int kSamples = 11;

// The plan's speedup, and the fallback's.
std::pair<double, double> speedups(const Workload& workload, cudaStream_t stream) {
  const DevicePlan stored(nullptr, workload, {.on_demand = 2});
  const Subject fallback{make_fallback(workload, 1), workload.inplace};
  Subject plan = fallback;
  if (const auto& entry = stored.choice().entry; entry && entry->program)
    plan.executor = std::make_shared<Launcher>(*entry->program, workload, 1);
  const std::array subjects{cufft_subjects(workload).baseline, plan, fallback};
  const auto times = time_subjects(workload, subjects, Protocol::warm, kSamples, stream);
  return {times[0].median_us() / times[1].median_us(), times[0].median_us() / times[2].median_us()};
}

void summarise(const std::string& what, const std::vector<double>& values) {
  if (values.empty()) return;
  double logs = 0;
  for (const double value : values) logs += std::log(value);
  fmt::print("{}: median {:.3f}, geometric mean {:.3f}, from {:.3f} to {:.3f}\n", what, median(values),
             std::exp(logs / static_cast<double>(values.size())), std::ranges::min(values),
             std::ranges::max(values));
}

void run(std::vector<std::string> names) {
  const bool only_create = std::erase(names, "--only-create") > 0;
  if (names.empty()) refuse("name workloads, as in: on_demand_benchmark r2c-f32-64x64x64");
  fmt::print("{}\n", to_string(current_device().model));
  const Stream stream = make_stream();
  const DeviceMemory callers_data = allocate_on_device(1);
  std::vector<double> milliseconds, plans, fallbacks;
  for (const std::string& name : names) {
    const auto start = Clock::now();
    const Plan plan = Plan::named(Table(), name, {.on_demand = 1});
    milliseconds.push_back(1e3 * seconds_since(start));
    fmt::print("{:<28} {:<15} {:9.2f} ms", name, quality(plan.source()), milliseconds.back());
    if (!only_create) {
      const auto [ours, fallback] = speedups(parse_workload(name), stream.get());
      fmt::print(" {:6.2f}x, fallback {:.2f}x", plans.emplace_back(ours), fallbacks.emplace_back(fallback));
    }
    fmt::print("\n");
    std::fflush(stdout);
  }
  summarise("creating, ms", milliseconds);
  summarise("speedup", plans);
  summarise("speedup of the fallback", fallbacks);
}

}  // namespace
}  // namespace fftune

int main(int count, char** arguments) {
  try {
    fftune::run({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "on_demand_benchmark: %s\n", error.what());
    return 1;
  }
}
