#include "tuner/commands/tuning/tune.hpp"

#include <fmt/format.h>

#include <iostream>

#include "kernels/embedded.hpp"
#include "runtime/support/failure.hpp"
#include "runtime/support/parallel.hpp"
#include "runtime/support/text.hpp"
#include "tuner/commands/gpu/gpu_run.hpp"
#include "tuner/commands/tuning/progress.hpp"
#include "tuner/search/contest.hpp"
#include "tuner/workloads/workload_list.hpp"

namespace fftune {
namespace {

constexpr double kStartSeconds = 120;
constexpr double kScreeningShare = 0.5;  // of a workload's time; the finalists need the rest

std::vector<Workload> shard_of(const std::vector<Workload>& workloads, const Shard& shard) {
  std::vector<Workload> mine;
  for (int64_t i = 0; i < std::ssize(workloads); ++i) {
    // Each round starts one shard later, so that a list whose sizes repeat is still spread evenly.
    if ((i + i / shard.count) % shard.count == shard.index) mine.push_back(workloads[i]);
  }
  return mine;
}

std::filesystem::path default_cache() {
  const char* cache_home = std::getenv("XDG_CACHE_HOME");
  if (cache_home && *cache_home) return std::filesystem::path(cache_home) / "fftune";
  const char* home = std::getenv("HOME");
  return home && *home ? std::filesystem::path(home) / ".cache" / "fftune" : "";
}

// Fills in the run's GPU and toolchain, and says where its candidates go.
LabOptions survey(const TuneOptions& options, Run& run, Deadline deadline) {
  LabOptions lab{.worker = options.worker,
                 .cache = options.cache.empty() ? default_cache() : options.cache,
                 .device = run.rehearsed ? kHostDevice : options.device,
                 .deadline = deadline};
  Worker worker(lab.worker, lab.device);
  run.toolchain = {std::string(kGeneratorDigest), worker.compiler_identity(after(kStartSeconds))};
  if (run.rehearsed) {
    lab.limits = target_limits(options.rehearse);
    run.gpu = lab.limits.model;
  } else {
    const GpuInfo gpu = worker.describe_gpu(after(kStartSeconds));
    lab.limits = options.limits.empty() ? gpu.limits : held_to(gpu.limits, target_limits(options.limits));
    run = on_gpu(run, gpu);
  }
  return lab;
}

std::string summary(const Result& result) {
  std::string line = to_string(result.workload) + ": ";
  if (result.status == Status::tuned && result.time_us == 0)
    return line + "rehearsed, not timed: " + result.recipe;
  if (result.status == Status::tuned) {
    return line +
           fmt::format("{:.2f} us, cuFFT {:.2f} us: {}", result.time_us, result.cufft_us, result.recipe);
  }
  return line + (result.status == Status::cufft ? "cuFFT keeps it" : to_string(result.status)) + ": " +
         result.note;
}

// Tunes a run's workloads, a few at a time, so that some compile while another is on the GPU.
class Tuning {
 public:
  Tuning(Store& store, const Run& run, const LabOptions& lab, const std::vector<Workload>& workloads)
      : shared_{store, store.begin_run(run, workloads)},
        lab_(lab),
        deadline_(lab.deadline),
        effort_(*effort_named(run.effort)),
        lanes_(std::clamp(core_count() / 4, 2, 4)),
        waiting_(std::ssize(workloads)),
        progress_(run.rehearsed ? "rehearsing" : "tuning", workloads.size()) {
    if (run.rehearsed) return;
    for (const auto& [from, result] : store.winners()) {
      if (result.program && !from.rehearsed) past_winners_.emplace_back(result.workload, result.recipe);
    }
  }

  int lanes() const { return lanes_; }

  Result settle(const Workload& workload) {
    const double share = std::min(1.0, static_cast<double>(lanes_) / static_cast<double>(waiting_--));
    const std::vector<Winner> incumbents =
        locked([&] { return shared_.store.incumbents(shared_.run, workload); });
    if (incumbents.size() == 1 && is_settled(incumbents.front())) {
      progress_.done(to_string(workload) + ": already done", false);
      return incumbents.front().result;
    }
    Result result{.workload = workload};
    try {
      result =
          decide(workload, incumbents,
                 deadline_ == kNever ? kNever : after(kScreeningShare * share * seconds_until(deadline_)));
    } catch (const OutOfTime& late) {
      result.note = late.what();
    } catch (const Failure& failure) {
      if (failure.status() != FFTUNE_ERROR_OUT_OF_MEMORY) throw;
      result = {.workload = workload, .status = Status::failed, .note = failure.what()};
    }
    locked([&] { shared_.store.record(shared_.run, result); });
    progress_.done(to_string(workload) + ": " +
                   (shared_.run.rehearsed && result.program ? "rehearsed" : to_string(result.status)));
    return result;
  }

 private:
  template <class Body>
  std::invoke_result_t<Body> locked(const Body& body) {
    const std::scoped_lock lock(shared_.mutex);
    return body();
  }

  bool is_settled(const Winner& winner) const {
    return winner.result.complete && winner.run.toolchain == shared_.run.toolchain &&
           effort_named(winner.run.effort) >= &effort_;
  }

  // Winners of this shape: on other GPUs, from older source, or in another precision, batch or placement.
  std::vector<Recipe> seeds_for(const Workload& workload) const {
    std::vector<Recipe> seeds;
    for (const auto& [other, recipe] : past_winners_) {
      if (other.shape() != workload.shape()) continue;
      try {
        seeds.insert(other == workload ? seeds.begin() : seeds.end(), parse_recipe(recipe));
      } catch (const Failure&) {
        continue;  // written by another version; its cubins still run, but it seeds nothing
      }
    }
    return seeds;
  }

  Result decide(const Workload& workload, const std::vector<Winner>& incumbents, Deadline screen_until) {
    lab_.require_memory(workload);
    Journal journal(shared_, workload);
    Trials trials(lab_, journal, workload, shared_.run.objective == "cold" ? Protocol::cold : Protocol::warm,
                  screen_until);
    if (!shared_.run.rehearsed)
      return hold_contest(trials, effort_, incumbents, seeds_for(workload), shared_.run.toolchain);
    Result result = rehearse(trials, effort_, shared_.run.toolchain);
    for (const Winner& old : incumbents) {
      if (result.status != Status::failed) result.supersedes.push_back(old.run.id);
    }
    return result;
  }

  SharedStore shared_;
  Lab lab_;
  Deadline deadline_;
  const Effort& effort_;
  int lanes_;
  std::atomic<int64_t> waiting_;
  Progress progress_;
  std::vector<std::pair<Workload, std::string>> past_winners_;
};

}  // namespace

Shard parse_shard(const std::string& text) {
  const auto parts = split(text, '/');
  const Shard shard{parse_integer(parts.front()).value_or(-1), parse_integer(parts.back()).value_or(0)};
  if (parts.size() != 2 || shard.index < 0 || shard.index >= shard.count) {
    refuse(fmt::format("--shard is '{}'; write I/N with I from 0 to N - 1, as in 0/4", text));
  }
  return shard;
}

int run_tune(const TuneOptions& options, std::ostream& out) {
  const Deadline deadline = after(options.budget_seconds);
  const std::vector<Workload> workloads = shard_of(resolve_workloads(options.workloads), options.shard);
  Run run{.command = "tune",
          .objective = options.objective,
          .effort = options.effort,
          .rehearsed = !options.rehearse.empty(),
          .limits = options.limits};
  const LabOptions lab = survey(options, run, deadline);
  Store store(options.db, Store::Access::write);
  const auto claim = run.rehearsed ? nullptr : claim_for(run, options.claim, deadline);
  std::cerr << fmt::format("{} {} workload{} for {}\n", run.rehearsed ? "Rehearsing" : "Tuning",
                           workloads.size(), workloads.size() == 1 ? "" : "s", to_string(run.gpu));

  std::vector<Result> results(workloads.size());
  {
    Tuning tuning(store, run, lab, workloads);
    parallel_for(
        std::ssize(workloads), [&](int64_t w) { results[w] = tuning.settle(workloads[w]); }, tuning.lanes());
  }
  for (const Result& result : results) out << summary(result) << '\n';
  return std::ranges::count(results, Status::failed, &Result::status) > 0 ? 1 : 0;
}

}  // namespace fftune
