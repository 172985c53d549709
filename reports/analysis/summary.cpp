#include "reports/analysis/summary.hpp"

#include <algorithm>

#include "plans_db/ranking.hpp"
#include "reports/analysis/bench_run.hpp"
#include "reports/analysis/comparison.hpp"
#include "runtime/support/text.hpp"

namespace fftune::reports {
namespace {

// Smaller gains would not show in a chart, and leaving them out bounds the length of a curve.
constexpr double kVisibleGain = 0.999;

constexpr int kBlackwell = 100;
// The cuFFT of CUDA 13.1, whose release notes announce faster transforms on Blackwell.
constexpr std::pair<int64_t, int64_t> kCufftTunedForBlackwell{12, 1};

// All that is on record for one workload on one GPU model.
struct History {
  std::vector<Winner> results;  // newest first
  std::optional<Winner> winner;
  std::vector<const Measurement*> measurements;  // in the headline run
};

// Not every command knows every version: a rehearsal has no driver, and a bench may need no compiler.
Toolchain fill_in(Toolchain known, const std::vector<Run>& newest_first) {
  for (const Run& run : newest_first) {
    for (const auto field : {&Toolchain::compiler, &Toolchain::driver, &Toolchain::cufft}) {
      if ((known.*field).empty()) known.*field = run.toolchain.*field;
    }
  }
  return known;
}

// What plans are held against.
struct Present {
  Toolchain toolchain;
  const StaleTest& is_stale;

  bool outdates(const Winner& winner) const {
    const auto differ = [](const std::string& a, const std::string& b) {
      return !a.empty() && !b.empty() && a != b;
    };
    return differ(winner.result.compiler, toolchain.compiler) ||
           differ(winner.run.toolchain.driver, toolchain.driver) || is_stale(to_entry(winner));
  }
};

Search read_search(const Store& store, const Winner& winner) {
  Search search{winner.run.objective, winner.result.time_us, winner.result.cufft_us};
  store.visit_trials(winner.run, winner.result.workload, [&](const Trial& trial) {
    ++search.trials;
    if (trial.outcome != Outcome::ok || (trial.phase != Phase::plan && trial.phase != Phase::final)) return;
    const double time = trial.samples.median_us();
    if (time <= 0) return;
    double& best = search.family_us.try_emplace(trial.family, time).first->second;
    best = std::min(best, time);
    if (search.progress.empty() || time < kVisibleGain * search.progress.back().second) {
      search.progress.emplace_back(search.trials, time);
    }
  });
  return search;
}

void describe_plan(Row& row, const Store& store, const Winner& plan, const Present& present) {
  const auto& [run, result] = plan;
  row.status = run.rehearsed && result.status == Status::tuned ? "rehearsed" : to_string(result.status);
  row.family = result.family;
  row.recipe = result.recipe;
  row.description = result.description;
  row.note = result.note;
  if (result.status == Status::tuned) row.error = result.error;
  if (present.outdates(plan)) row.warnings.emplace_back("stale");
  if (!result.complete) row.warnings.emplace_back("cut short");
  row.marked = !marks(run).empty();
  if (row.marked) row.warnings.push_back(marks(run));
  if (!run.rehearsed) row.search = read_search(store, plan);
}

// A row's words must be about the plan that its times are of, which need not be today's winner.
void describe(Row& row, const Store& store, const History& history, const Present& present) {
  const auto timed = std::ranges::find_if(history.measurements, [](const Measurement* measurement) {
    return measurement->subject == "plan" && !measurement->samples.calls.empty();
  });
  const Measurement* benched = timed == history.measurements.end() ? nullptr : *timed;
  const auto was_benched = [&](const Winner& plan) {
    return plan.result.has_plan() && !plan.run.rehearsed &&
           (benched->detail.empty() || benched->detail == plan.result.recipe);
  };
  if (history.winner && (!benched || was_benched(*history.winner))) {
    describe_plan(row, store, *history.winner, present);
  } else if (benched) {
    const auto earlier = std::ranges::find_if(history.results, was_benched);
    if (earlier != history.results.end()) {
      describe_plan(row, store, store.with_program(*earlier), present);
      row.warnings.emplace_back("retuned");
    } else {
      row.status = "benched";
      row.recipe = benched->detail;
    }
  } else if (!history.results.empty()) {
    // A failure says more than a later run's not getting that far.
    const Result& result = std::ranges::max_element(history.results, {}, [](const Winner& attempt) {
                             return attempt.result.status;
                           })->result;
    row.status = to_string(result.status);
    row.note = result.note;
  }
}

void judge_speed(Row& row, const History& history) {
  if (row.slower()) row.warnings.insert(row.warnings.begin(), "slower");
  if (row.speedup()) return;
  row.warnings.insert(row.warnings.begin(), "unmeasured");
  for (const Measurement* measurement : history.measurements) {
    if (!measurement->samples.calls.empty() || measurement->note.empty()) continue;
    if (measurement->protocol != "warm") continue;
    row.note += (row.note.empty() ? "" : "; ") + measurement->note;
    return;
  }
}

std::map<Workload, History> read_histories(const Store& store, const std::vector<Run>& newest_first) {
  std::map<Workload, History> histories;
  for (const Run& run : newest_first) {
    if (run.command != "tune") continue;
    for (const Result& result : store.results(run))
      histories[result.workload].results.push_back({run, result});
  }
  return histories;
}

std::map<Workload, std::vector<Accuracy>> read_accuracy(const Store& store,
                                                        const std::vector<Run>& newest_first) {
  std::map<Workload, std::vector<Accuracy>> newest;
  for (const Run& run : newest_first) {
    std::map<Workload, std::vector<Accuracy>> figures;
    for (const Accuracy& figure : store.accuracy(run)) figures[figure.workload].push_back(figure);
    newest.merge(figures);
  }
  return newest;
}

GpuSummary summarise_gpu(const Store& store, const std::vector<Run>& newest_first,
                         const std::vector<Winner>& winners, const StaleTest& is_stale) {
  GpuSummary summary{.gpu = newest_first.front().gpu};
  std::vector<BenchRun> benches;
  for (const Run& run : newest_first) {
    if (run.command == "bench" && !run.rehearsed) benches.emplace_back(store, run);
  }
  const auto found =
      std::ranges::find_if(benches, [](const BenchRun& bench) { return bench.compares("cufft", "warm"); });
  const BenchRun* headline = found == benches.end() ? nullptr : &*found;

  std::map<Workload, History> histories = read_histories(store, newest_first);
  for (const Winner& winner : winners) {
    if (winner.run.gpu == summary.gpu) histories[winner.result.workload].winner = winner;
  }
  if (headline) {
    summary.bench = headline->run;
    for (const auto& [workload, times] : headline->times) histories[workload];
    for (const Measurement& figure : headline->measurements)
      histories[figure.workload].measurements.push_back(&figure);
  }
  summary.toolchain = fill_in(headline ? headline->run.toolchain : Toolchain{}, newest_first);

  const Present present{fill_in({}, newest_first), is_stale};
  for (const auto& [workload, history] : histories) {
    Row& row = summary.rows.emplace_back(Row{.workload = workload});
    describe(row, store, history, present);
    if (!headline) continue;
    if (headline->times.contains(workload)) row.times = headline->times.at(workload);
    judge_speed(row, history);
  }
  summary.means = take_means(summary.rows, headline, benches);
  summary.accuracy = read_accuracy(store, newest_first);
  return summary;
}

}  // namespace

bool Row::faster() const {
  const Figure figure = speedup();
  return figure && !runs_cufft() && figure->value > 1 / kRoundsToOne;
}

bool Row::slower() const {
  const Figure figure = speedup();
  if (!figure) return false;
  // cuFFT differs from itself by noise, but the copies that the fallback adds round it can cost real time.
  return runs_cufft() ? figure->high() < 1 - kLeastMargin : figure->value < kRoundsToOne;
}

bool GpuSummary::has_old_cufft() const {
  const bool timed =
      bench || std::ranges::any_of(rows, [](const Row& row) { return row.search.has_value(); });
  const auto fields = split(toolchain.cufft, '.');
  if (!timed || gpu.architecture < kBlackwell || fields.size() < 2) return false;
  const auto major = parse_integer(fields[0]);
  const auto minor = parse_integer(fields[1]);
  return major && minor && std::pair(*major, *minor) < kCufftTunedForBlackwell;
}

std::optional<double> noise_error(const std::vector<Accuracy>& figures, const std::string& subject,
                                  bool round_trip) {
  for (const Accuracy& figure : figures) {
    if (figure.subject == subject && figure.input == "noise" && figure.round_trip == round_trip)
      return figure.l2;
  }
  return std::nullopt;
}

std::vector<GpuSummary> summarise(const Store& store, const StaleTest& is_stale) {
  const std::vector<Winner> winners = one_per_workload(store.winners());
  std::map<GpuModel, std::vector<Run>> runs;
  for (const Run& run : store.runs()) runs[run.gpu].push_back(run);
  std::vector<GpuSummary> summaries;
  for (auto& [gpu, on_gpu] : runs) {
    std::ranges::reverse(on_gpu);
    summaries.push_back(summarise_gpu(store, on_gpu, winners, is_stale));
  }
  return summaries;
}

}  // namespace fftune::reports
