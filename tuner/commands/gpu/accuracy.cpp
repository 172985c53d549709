#include "harness/audits/accuracy.hpp"

#include <fmt/format.h>

#include <ostream>

#include "plans_db/ranking.hpp"
#include "plans_db/store.hpp"
#include "probe/checks/validation.hpp"
#include "runtime/fallback/fallback.hpp"
#include "runtime/launch/launcher.hpp"
#include "runtime/support/factors.hpp"
#include "runtime/support/parallel.hpp"
#include "tuner/commands/gpu/commands.hpp"
#include "tuner/commands/gpu/gpu_run.hpp"
#include "tuner/workloads/workload_list.hpp"

namespace fftune {
namespace {

// The reference holds several copies in long double, and its time grows with the largest prime factor.
constexpr int64_t kMaxReferencePoints = int64_t{1} << 27;
constexpr int64_t kMaxReferenceWork = int64_t{1} << 35;
constexpr int64_t kPointsAtOnce = int64_t{1} << 26;  // over the inputs that are in memory together

void require_affordable(const Workload& workload) {
  if (workload.code)
    refuse(to_string(workload) + " has hooks, which cannot run in long double; measure it without them");
  const int64_t each = sequence_transform(workload).points(), points = each * workload.batch;
  if (points > kMaxReferencePoints || points * largest_prime_factor(each) > kMaxReferenceWork) {
    refuse(to_string(workload) +
           " is beyond the host reference: at most 2^27 points, and 2^35 for points "
           "times the largest prime factor; try a smaller " +
           (workload.batch > 1 ? "batch or shape" : "shape"));
  }
}

// Null if the workload has no winner.
std::unique_ptr<Executor> winner_of(const Entries& entries, const Workload& workload) {
  const auto entry = std::ranges::find(entries, workload, &Entry::workload);
  if (entry == entries.end()) return nullptr;
  if (!entry->program) return make_fallback(workload, 1);
  return std::make_unique<Launcher>(*entry->program, workload, 1);
}

struct Pair {
  const char* subject;
  std::unique_ptr<Executor> there, back;
};

// Ordered by input, then subject, then one way before the round trip.
std::vector<Accuracy> measure(const Workload& workload, const std::array<Pair, 2>& pairs, int device) {
  std::vector<std::vector<Accuracy>> by_input(kAccuracyInputs.size());
  const auto measure_input = [&](int64_t i) {
    check(cudaSetDevice(device), "use the GPU from a thread");
    const std::string name(kAccuracyInputs[i]);
    const Exact input = accuracy_input(workload, name);
    const Exact expected = exact_transform(workload, input);
    for (const auto& [subject, there, back] : pairs) {
      if (!there) continue;
      const Exact output = run_on_gpu(workload, *there, input);
      const TrueError one_way = true_error(workload, input, output, expected);
      by_input[i].push_back({workload, subject, name, false, one_way.l2, one_way.max});
      if (!back) continue;
      const TrueError both =
          true_error(run_on_gpu(opposite(workload), *back, output), input, round_trip_gain(workload));
      by_input[i].push_back({workload, subject, name, true, both.l2, both.max});
    }
  };
  const int64_t at_once = std::min<int64_t>(
      kPointsAtOnce / (sequence_transform(workload).points() * workload.batch), core_count() / 2);
  parallel_for(std::ssize(by_input), measure_input, static_cast<int>(at_once));
  std::vector<Accuracy> figures;
  for (const auto& some : by_input) figures.insert(figures.end(), some.begin(), some.end());
  return figures;
}

void print(const std::vector<Accuracy>& figures, size_t name_width, std::ostream& out) {
  for (const Accuracy& theirs : figures) {
    if (theirs.subject != "cufft") continue;
    const auto ours = std::ranges::find_if(figures, [&](const Accuracy& figure) {
      return figure.subject == "plan" && figure.input == theirs.input &&
             figure.round_trip == theirs.round_trip;
    });
    const std::string our_cells = ours == figures.end() ? fmt::format("{:>19}", "not tuned")
                                                        : fmt::format("{:9.2e} {:9.2e}", ours->l2, ours->max);
    out << fmt::format("{:{}} {:9} {:10} {} {:9.2e} {:9.2e}\n", to_string(theirs.workload), name_width,
                       theirs.input, theirs.round_trip ? "round trip" : "one way", our_cells, theirs.l2,
                       theirs.max);
  }
  out.flush();
}

}  // namespace

int run_accuracy(const AccuracyOptions& options, std::ostream& out) {
  const std::vector<Workload> workloads = resolve_workloads(options.workloads);
  for (const Workload& workload : workloads) require_affordable(workload);
  const GpuInfo gpu = query_gpu(options.device);
  const Descriptor lock = wait_for_turn(gpu, options.lock_dir, kNever);
  check(cudaSetDevice(options.device), "start the GPU");
  Entries entries;
  for (const Winner& winner : one_per_workload(Store(options.db, Store::Access::read).winners())) {
    if (winner.run.gpu == gpu.limits.model && !winner.run.rehearsed) entries.push_back(to_entry(winner));
  }
  Store store(options.db, Store::Access::write);
  const Run run = store.begin_run(on_gpu({.command = "accuracy"}, gpu), {});

  size_t name_width = 28;
  for (const Workload& workload : workloads) name_width = std::max(name_width, to_string(workload).size());
  out << fmt::format("{:{}} {:9} {:10} {:>9} {:>9} {:>9} {:>9}\n", "workload", name_width, "input",
                     "direction", "plan L2", "plan max", "cuFFT L2", "cuFFT max");
  bool failed = false;
  for (const Workload& workload : workloads) {
    std::array pairs{Pair{"plan", winner_of(entries, workload)}, Pair{"cufft", make_fallback(workload, 1)}};
    if (has_opposite(workload)) {
      pairs[0].back = winner_of(entries, opposite(workload));
      pairs[1].back = make_fallback(opposite(workload), 1);
    }
    const std::vector<Accuracy> figures = measure(workload, pairs, options.device);
    store.record(run, figures);
    print(figures, name_width, out);
    if (pairs[0].there && figures.front().l2 <= tolerance_for(workload).l2) continue;
    failed = true;
    out << fmt::format("FAILED {}: {}\n", to_string(workload),
                       pairs[0].there ? "its error on noise exceeds the contract"
                                      : "no winner on this GPU; run `fftune tune` first");
  }
  return failed ? 1 : 0;
}

}  // namespace fftune
