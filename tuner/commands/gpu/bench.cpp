#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <map>
#include <optional>
#include <regex>

#include "harness/machine/steady.hpp"
#include "harness/vkfft/vkfft.hpp"
#include "plans_db/store.hpp"
#include "probe/checks/stimuli.hpp"
#include "probe/pointwise.hpp"
#include "runtime/fallback/cufft_plan.hpp"
#include "runtime/support/clock.hpp"
#include "runtime/support/cuda.hpp"
#include "runtime/support/files.hpp"
#include "runtime/table/table.hpp"
#include "tuner/commands/gpu/commands.hpp"
#include "tuner/commands/gpu/gpu_run.hpp"
#include "tuner/commands/gpu/public_plan.hpp"

namespace fftune {
namespace {

constexpr int kSamples = 11;

// Everything that one workload's benchmarks time, loaded once.
struct Field {
  std::vector<std::string> names, details;
  std::vector<Subject> subjects;
  size_t under_every_protocol = 0;  // the rest are timed warm only

  Field(const Table& table, const Entry& entry, bool patient, const std::optional<Vkfft>& vkfft) {
    const Workload& workload = entry.workload;
    const RivalSubjects cufft = cufft_subjects(workload);
    const fftune_options options{.scale = usual_scale(workload), .forbid_fallback = entry.program ? 1 : 0};
    add("plan", {std::make_shared<PublicPlan>(table, workload, options), workload.inplace},
        entry.evidence.recipe);
    add("cufft", cufft.baseline);
    under_every_protocol = subjects.size();
    if (cufft.bare.executor != cufft.baseline.executor) add("cufft_bare", cufft.bare);
    add("fallback", {fallback_for(workload, usual_scale(workload)), workload.inplace});
    if (!workload.code) add("copy", copy_subject(workload));
    if (patient) add("cufft_jit", cufft_subjects(workload, true).baseline);
    if (vkfft && Vkfft::serves(workload)) {
      add("vkfft", RivalSubjects(workload, vkfft->plan(workload)).baseline, vkfft->version());
    } else if (vkfft) {
      std::cerr << "VkFFT is not timed on " << entry.name()
                << ": fftune drives it only for dense transforms, periodic or of one type of cosine\n";
    }
  }

  void add(const std::string& name, const Subject& subject, const std::string& detail = "") {
    names.push_back(name);
    details.push_back(detail);
    subjects.push_back(subject);
  }
};

class Bench {
 public:
  Bench(const BenchOptions& options, std::string_view table, const GpuInfo& gpu, Deadline deadline)
      : table_(table.data(), table.size()),
        store_(options.db, Store::Access::write),
        monitor_(gpu.uuid),
        deadline_(deadline),
        patient_(std::ranges::count(options.baselines, "cufft-jit") > 0) {
    if (std::ranges::count(options.baselines, "vkfft") > 0) vkfft_.emplace(options.programs);
    run_ = on_gpu({.command = "bench"}, gpu);
    claim_ = claim_for(run_, options.claim, deadline);
    check(cudaSetDevice(options.device), "start the GPU");
  }

  int exit_code() const { return failed_ ? 1 : 0; }

  // The plan's comes first.
  std::vector<Measurement> record(const Entry& entry, Protocol protocol) {
    std::vector<Measurement> measurements = take(entry, protocol);
    if (run_.id.empty()) run_ = store_.begin_run(run_, {});
    store_.record(run_, measurements);
    const bool needed =
        Clock::now() < deadline_ && (protocol == Protocol::warm || protocol == Protocol::chained);
    failed_ = failed_ || (needed && measurements.front().samples.calls.empty());
    return measurements;
  }

  // The subjects are timed in turns, so all samples are taken first and then handed to the iterations.
  void measure(benchmark::State& state, const Entry& entry, Protocol protocol) {
    const std::vector<Measurement> measurements = record(entry, protocol);
    const Samples& ours = measurements.front().samples;
    if (ours.calls.empty()) {
      state.SkipWithError(("could not measure: " + measurements.front().note).c_str());
      return;
    }
    for (size_t i = 0; state.KeepRunning(); i = (i + 1) % ours.calls.size()) {
      state.SetIterationTime((ours.calls[i] - (ours.overhead.empty() ? 0 : ours.overhead[i])) * 1e-6);
    }
    for (const Measurement& one : measurements) state.counters[one.subject + "_us"] = one.samples.median_us();
    state.counters["speedup"] = state.counters["cufft_us"] / state.counters["plan_us"];
  }

 private:
  std::vector<Measurement> take(const Entry& entry, Protocol protocol) {
    const std::string protocol_name(kProtocolNames.at(static_cast<size_t>(protocol)));
    const auto unmeasured = [&](const std::string& why) {
      return std::vector<Measurement>{
          {entry.workload, "plan", protocol_name, {}, entry.evidence.recipe, why}};
    };
    if (Clock::now() >= deadline_) return unmeasured("the budget ran out");
    try {
      const Field& field = fields_.try_emplace(&entry, table_, entry, patient_, vkfft_).first->second;
      const size_t count = protocol == Protocol::warm ? field.subjects.size() : field.under_every_protocol;
      const Timings timings = time_steadily(monitor_, entry.workload, std::span(field.subjects).first(count),
                                            protocol, kSamples, run_.shared);
      if (timings.doubt != Doubt::none) {
        mark(run_, timings.doubt);
        if (!run_.id.empty()) store_.record(run_);
      }
      if (!timings.steady) return unmeasured(timings.conditions);
      std::vector<Measurement> measurements;
      measurements.reserve(count);
      for (size_t s = 0; s < count; ++s) {
        measurements.push_back({entry.workload, field.names[s], protocol_name, timings.samples[s],
                                field.details[s], timings.conditions});
      }
      return measurements;
    } catch (const std::runtime_error& error) {
      return unmeasured(error.what());
    }
  }

  Table table_;
  Store store_;
  GpuMonitor monitor_;
  Deadline deadline_;
  bool patient_;
  std::optional<Vkfft> vkfft_;
  std::unique_ptr<MachineClaim> claim_;
  Run run_;
  std::map<const Entry*, Field> fields_;
  bool failed_ = false;
};

void pass_flags(std::vector<std::string> flags) {
  static std::string program = "fftune bench";  // the library keeps this pointer
  std::vector<char*> arguments{program.data()};
  for (std::string& flag : flags) arguments.push_back(flag.data());
  auto count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (count > 1) refuse(fmt::format("'{}' is no option of fftune bench or Google Benchmark", arguments[1]));
}

// Each entry with each protocol's number. The headline comes first, in case the budget runs out. Two things
// slow all that follows them, and so come last: a cuFFT plan that convolves, which runs kernels on a second
// stream as it is made, and then tracing.
std::vector<std::pair<const Entry*, size_t>> in_order(const Entries& entries) {
  std::vector<std::pair<const Entry*, size_t>> turns;
  for (size_t p = 0; p < kProtocolNames.size(); ++p) {
    for (const Entry& entry : entries) turns.emplace_back(&entry, p);
  }
  std::ranges::stable_sort(turns, {}, [](const auto& turn) {
    return std::pair(static_cast<Protocol>(turn.second) == Protocol::span,
                     cufft_convolves(turn.first->workload));
  });
  return turns;
}

// A protocol that fails for one reason throughout, as span does under a profiler, gets one line.
void record_quietly(Bench& bench, const Entries& entries) {
  std::map<std::pair<size_t, std::string>, std::vector<std::string>> missed;
  for (const auto& [entry, p] : in_order(entries)) {
    const Measurement ours = bench.record(*entry, static_cast<Protocol>(p)).front();
    if (ours.samples.calls.empty()) missed[{p, ours.note}].push_back(entry->name());
  }
  for (const auto& [why, names] : missed) {
    std::cerr << fmt::format("note: no {} time for {}: {}\n", kProtocolNames[why.first],
                             names.size() == 1 ? names.front() : fmt::format("{} workloads", names.size()),
                             why.second);
  }
}

}  // namespace

bool filter_selects(const std::string& filter, const std::string& name) {
  if (filter.empty() || filter == "all") return true;
  const bool excludes = filter.starts_with('-');
  try {
    const std::regex pattern(filter.substr(excludes ? 1 : 0), std::regex::extended);
    const std::string printed = fmt::format("{}/iterations:{}/manual_time", name, kSamples);
    return (std::regex_search(name, pattern) || std::regex_search(printed, pattern)) != excludes;
  } catch (const std::regex_error& error) {
    refuse(fmt::format("--benchmark_filter: '{}' is no regular expression: {}", filter, error.what()));
  }
}

int run_bench(const BenchOptions& options) {
  const Deadline deadline = after(options.budget_seconds);
  pass_flags(options.benchmark_flags);
  const std::string table = read_file(options.table, kMaxTableBytes);
  Entries entries = decode_table(table, options.table);
  const GpuInfo gpu = query_gpu(options.device);
  std::erase_if(entries, [&](const Entry& entry) {
    if (!entry.unknown.empty()) std::cerr << "skipped " << entry.name() << ": it needs a newer fftune\n";
    return entry.gpu != gpu.limits.model || entry.evidence.rehearsed || !entry.unknown.empty();
  });
  if (entries.empty()) {
    throw std::runtime_error(fmt::format("{} has no entry measured on {}; run `fftune campaign` here",
                                         options.table.string(), to_string(gpu.limits.model)));
  }
  Bench bench(options, table, gpu, deadline);
  if (options.quiet) {
    record_quietly(bench, entries);
    return bench.exit_code();
  }
  benchmark::AddCustomContext("gpu", to_string(gpu.limits.model));
  benchmark::AddCustomContext("driver", gpu.driver);
  benchmark::AddCustomContext("cufft", gpu.cufft);
  for (const auto& turn : in_order(entries)) {
    const std::string name = fmt::format("{}/{}", turn.first->name(), kProtocolNames[turn.second]);
    if (!filter_selects(benchmark::GetBenchmarkFilter(), name)) continue;
    benchmark::RegisterBenchmark(name.c_str(),
                                 [&bench, turn](benchmark::State& state) {
                                   bench.measure(state, *turn.first, static_cast<Protocol>(turn.second));
                                 })
        ->UseManualTime()
        ->Iterations(kSamples)
        ->Unit(benchmark::kMicrosecond);
  }
  const size_t matched = benchmark::RunSpecifiedBenchmarks("all");
  benchmark::Shutdown();
  if (matched == 0) refuse("the filter matches no benchmark; their names are WORKLOAD/PROTOCOL");
  return bench.exit_code();
}

}  // namespace fftune
