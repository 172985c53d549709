// The fftune command: flags, help and exit codes.
#include <CLI/CLI.hpp>
#include <csignal>
#include <functional>
#include <iostream>

#include "kernels/device_limits.hpp"
#include "kernels/embedded.hpp"
#include "kernels/staleness.hpp"
#include "reports/report.hpp"
#include "runtime/failure.hpp"
#include "tuner/accuracy.hpp"
#include "tuner/bench.hpp"
#include "tuner/campaign.hpp"
#include "tuner/export.hpp"
#include "tuner/inspect.hpp"
#include "tuner/merge.hpp"
#include "tuner/rebuild.hpp"
#include "tuner/tune.hpp"
#include "tuner/verify.hpp"
#include "tuner/workload_list.hpp"

namespace fftune {
namespace {

namespace fs = std::filesystem;

constexpr int kFailed = 1;
constexpr int kBadInput = 2;

fs::path this_command() { return fs::read_symlink("/proc/self/exe"); }

fs::path private_programs() { return this_command().parent_path().parent_path() / "libexec" / "fftune"; }

CLI::Option* add_path(CLI::App& command, const std::string& name, fs::path& path, const std::string& help) {
  return command.add_option_function<std::string>(
                    name, [&](const std::string& text) { path = text; }, help)
      ->type_name("PATH");
}

void add_db(CLI::App& command, fs::path& db) { add_path(command, "--db", db, "The database")->required(); }

void add_workloads(CLI::App& command, std::vector<std::string>& workloads) {
  command.add_option(
      "workloads", workloads,
      "Names such as r2c-f32-96x96x144, bare shapes, suites (standard, field, complex) or files; "
      "default: standard");
}

void add_device(CLI::App& command, int& device) {
  command.add_option("--device", device, "The GPU's CUDA ordinal")
      ->check(CLI::Range(0, 1023))
      ->capture_default_str();
}

void add_budget(CLI::App& command, double& seconds) {
  const auto set = [&](double value) {
    if (!(value > 0)) refuse("--budget must be a number of seconds above 0");
    seconds = value;
  };
  command.add_option_function<double>("--budget", set, "Stop after this long")->type_name("SECONDS");
}

void add_claim(CLI::App& command, ClaimOptions& claim) {
  using enum ClaimOptions::WhenBusy;
  const auto set = [&](const std::string& word) {
    claim.when_busy = word == "wait" ? wait : word == "share" ? share : refuse;
  };
  command
      .add_option_function<std::string>("--when-busy", set,
                                        "If others use the GPU; sharing marks the run; default: refuse")
      ->check(CLI::IsMember({"refuse", "wait", "share"}));
  add_path(command, "--lock-dir", claim.lock_dir,
           "The folder of GPU locks; default: $FFTUNE_LOCK_DIR, else /tmp");
  command.add_flag("--lock-clocks", claim.lock_clocks, "Pin the GPU's clock until the end; needs root");
}

void add_tuning(CLI::App& command, TuneOptions& options) {
  add_workloads(command, options.workloads);
  command.add_option("--effort", options.effort, "How wide to search")
      ->check(CLI::IsMember({"quick", "normal", "thorough"}))
      ->capture_default_str();
  add_budget(command, options.budget_seconds);
  command.add_option("--objective", options.objective, "Tune for data in L2, or not")
      ->check(CLI::IsMember({"warm", "cold"}))
      ->capture_default_str();
  add_device(command, options.device);
  command
      .add_option_function<std::string>(
          "--shard", [&](const std::string& text) { options.shard = parse_shard(text); },
          "Take only part I of N of the workloads, I from 0")
      ->type_name("I/N");
  add_path(command, "--cache", options.cache, "The folder of compiled kernels; default: ~/.cache/fftune");
  CLI::Option* rehearse = command
                              .add_option("--rehearse", options.rehearse,
                                          "Use no GPU: compile for this card and check on the host")
                              ->check(CLI::IsMember(target_names()));
  command.add_option("--limits", options.limits, "Hold this GPU to another card's limits; marks the run")
      ->check(CLI::IsMember(target_names()))
      ->excludes(rehearse);
  add_claim(command, options.claim);
  options.worker = private_programs() / "fftune-worker";
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "fftune " FFTUNE_VERSION ", kernels " + std::string(kGeneratorDigest));
    app_.require_subcommand(1);
    app_.footer(
        "Example:\n  fftune campaign 96x96x144 -o results\nExit codes: 0 success, 1 a failed check or run, 2 "
        "bad usage or input.");
    add_tuning_commands();
    add_gpu_commands();
    add_file_commands();
  }

  int run(int count, char** arguments) {
    try {
      app_.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : kBadInput;
    }
    chosen_();
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return code_;
  }

 private:
  CLI::App& add(const std::string& name, const std::string& purpose, const std::string& example,
                const std::function<void()>& body) {
    return *app_.add_subcommand(name, purpose)
                ->footer("Example:\n  fftune " + name + " " + example)
                ->callback([this, body] { chosen_ = body; });
  }

  void add_tuning_commands() {
    CLI::App& campaign = add("campaign", "Tune, export, verify, bench and report", "standard -o results",
                             [&] { code_ = run_campaign(tune_, path_, this_command(), std::cout); });
    add_path(campaign, "-o,--output", path_, "The folder for fftune.db, plans.fftune and report.html")
        ->required();
    add_tuning(campaign, tune_);

    CLI::App& tune = add("tune", "Search for the fastest plans; run it again to resume",
                         "96x96x144 --db fftune.db", [&] { code_ = run_tune(tune_, std::cout); });
    add_db(tune, tune_.db);
    add_tuning(tune, tune_);

    add_workloads(add("workloads", "Print canonical workload names", "field grids.csv",
                      [&] {
                        for (const Workload& workload : resolve_workloads(words_))
                          std::cout << to_string(workload) << '\n';
                      }),
                  words_);
  }

  void add_gpu_commands() {
    CLI::App& verify = add("verify", "Check a table against the runtime's contract on this GPU",
                           "--table plans.fftune", [&] { code_ = run_verify(verify_, std::cout); });
    add_path(verify, "--table", verify_.table, "The plan table")->required();
    add_device(verify, verify_.device);
    add_budget(verify, verify_.budget_seconds);

    CLI::App& bench =
        add("bench", "Time a table beside cuFFT and record the run; takes Google Benchmark's flags",
            "--table plans.fftune --db fftune.db --benchmark_filter=warm", [&] {
              if (!path_.empty()) return import_bench(path_, bench_);
              if (bench_.table.empty()) refuse("--table is required");
              bench_.benchmark_flags = app_.get_subcommand("bench")->remaining();
              code_ = run_bench(bench_);
            });
    bench.allow_extras();
    CLI::Option* table = add_path(bench, "--table", bench_.table, "The plan table");
    add_path(bench, "--import", path_, "Record the PyTorch benchmark's JSON instead")->excludes(table);
    bench.add_option("--baseline", bench_.baselines, "Time this too, warm; may be repeated")
        ->check(CLI::IsMember({"cufft-jit", "vkfft"}))
        ->allow_extra_args(false);
    add_db(bench, bench_.db);
    add_device(bench, bench_.device);
    add_budget(bench, bench_.budget_seconds);
    add_claim(bench, bench_.claim);

    CLI::App& accuracy = add("accuracy", "Measure the winners' true error beside cuFFT's",
                             "64x64x64 --db fftune.db", [&] { code_ = run_accuracy(accuracy_, std::cout); });
    add_workloads(accuracy, accuracy_.workloads);
    add_db(accuracy, accuracy_.db);
    add_device(accuracy, accuracy_.device);
  }

  void add_file_commands() {
    CLI::App& freeze = add("export", "Freeze the winners into a plan table", "--db fftune.db -o plans.fftune",
                           [&] { run_export(export_, std::cerr); });
    add_db(freeze, export_.db);
    add_path(freeze, "-o,--output", export_.output, "The table to write")->required();
    freeze.add_option("workloads", export_.workloads, "Only these workloads, suites or files");
    freeze.add_option("--gpu", export_.gpus, "Only GPUs whose name has this in it; may be repeated")
        ->allow_extra_args(false);
    freeze.add_option("--objective", export_.objective, "Default: warm where there is one, else cold")
        ->check(CLI::IsMember({"warm", "cold"}));
    freeze.add_flag("--include-marked", export_.include_marked,
                    "Admit runs on a shared GPU or under imposed limits");

    CLI::App& inspect =
        add("inspect", "List a table's entries and their evidence", "plans.fftune --json", [&] {
          if (rebuild_) {
            code_ = run_rebuild(path_, tune_.worker, std::cout);
          } else {
            run_inspect(path_, json_, std::cout);
          }
        });
    add_path(inspect, "table", path_, "The plan table")->required();
    CLI::Option* json = inspect.add_flag("--json", json_, "Print JSON");
    inspect
        .add_flag("--rebuild", rebuild_,
                  "Compile each recipe again, and say whether its cubins are identical")
        ->excludes(json);

    CLI::App& report =
        add("report", "Report speedups from a database", "--db fftune.db --format html -o report.html",
            [&] { code_ = run_report(report_, std::cout); });
    add_db(report, report_.db);
    report.add_option("--format", report_.format, "The form of the report")
        ->check(CLI::IsMember({"text", "markdown", "csv", "json", "html"}))
        ->capture_default_str();
    report.add_option_function<std::string>(
        "-o,--output", [&](const std::string& path) { report_.output = path; }, "Write to this file");
    CLI::Option* compare = report.add_option_function<std::string>(
        "--compare", [&](const std::string& path) { report_.compare = path; },
        "Judge the run against this database's");
    report
        .add_flag("--fail-on-regression", report_.fail_on_regression,
                  "Exit 1 if a slowdown exceeds the noise")
        ->needs(compare);

    CLI::App& merge =
        add("merge", "Join the databases of shards and machines", "--db all.db shard0.db shard1.db",
            [&] { run_merge(path_, {words_.begin(), words_.end()}, std::cerr); });
    add_db(merge, path_);
    merge.add_option("others", words_, "The databases to add")->required();
  }

  CLI::App app_{"Finds the fastest FFT plans for a GPU, proves them against cuFFT and freezes them.",
                "fftune"};
  std::function<void()> chosen_;
  int code_ = 0;

  // One command runs, so several may share these.
  fs::path path_;
  std::vector<std::string> words_;
  bool json_ = false;
  bool rebuild_ = false;
  TuneOptions tune_;
  VerifyOptions verify_;
  BenchOptions bench_{.programs = private_programs()};
  AccuracyOptions accuracy_;
  ExportOptions export_;
  ReportOptions report_{.is_stale = is_stale};
};

int exit_code(fftune_status status) {
  return status == FFTUNE_ERROR_ARGUMENT || status == FFTUNE_ERROR_FILE || status == FFTUNE_ERROR_NEWER_FORMAT
             ? kBadInput
             : kFailed;
}

}  // namespace
}  // namespace fftune

int main(int count, char** arguments) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit is then an error, as a full disk is
  try {
    return fftune::CommandLine().run(count, arguments);
  } catch (const std::exception& error) {
    std::cerr << "fftune: " << error.what() << '\n';
    const auto* failure = dynamic_cast<const fftune::Failure*>(&error);
    return failure ? fftune::exit_code(failure->status()) : fftune::kFailed;
  }
}
