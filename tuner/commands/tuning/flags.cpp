#include <iostream>

#include "kernels/device_limits.hpp"
#include "tuner/commands/command_line.hpp"
#include "tuner/commands/tuning/campaign.hpp"
#include "tuner/workloads/workload_list.hpp"

namespace fftune {
namespace {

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
  command
      .add_flag("--lean", options.lean,
                "Take only plans with little workspace, as `fftune run` does; marks the run")
      ->excludes("--limits");
  add_claim(command, options.claim);
  options.worker = private_programs() / "fftune-worker";
}

}  // namespace

void add_tuning_commands(CommandLine& line) {
  static TuneOptions tuning;
  static Campaign campaigning{.command = this_command()};
  static std::vector<std::string> words;

  CLI::App& campaign = line.add("campaign", "Tune, export, verify, bench and report", "standard -o results",
                                [] { return run_campaign(campaigning, std::cout); });
  add_path(campaign, "-o,--output", campaigning.folder,
           "The folder for fftune.db, plans.fftune and report.html")
      ->required();
  add_tuning(campaign, campaigning.tuning);
  campaign
      .add_flag("--install", campaigning.install,
                "Add the verified plans to your own, which all your programs use")
      ->excludes("--rehearse", "--limits");

  CLI::App& tune = line.add("tune", "Search for the fastest plans; run it again to resume",
                            "96x96x144 --db fftune.db", [] { return run_tune(tuning, std::cout); });
  add_db(tune, tuning.db);
  add_tuning(tune, tuning);

  add_workloads(line.add("workloads", "Print canonical workload names", "field grids.csv",
                         [] {
                           for (const Workload& workload : resolve_workloads(words))
                             std::cout << to_line(workload) << '\n';
                           return 0;
                         }),
                words);
}

}  // namespace fftune
