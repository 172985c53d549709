#include "tuner/commands/command_line.hpp"

#include <iostream>

#include "runtime/support/failure.hpp"
#include "tuner/workloads/workload_list.hpp"

namespace fftune {

namespace fs = std::filesystem;

CommandLine::CommandLine(const std::string& version) {
  app_.set_version_flag("--version", version);
  app_.require_subcommand(1);
  app_.footer(
      "Example:\n  fftune campaign 96x96x144 -o results\nExit codes: 0 success, 1 a failed check or run, 2 "
      "bad usage or input.");
}

CLI::App& CommandLine::add(const std::string& name, const std::string& purpose, const std::string& example,
                           const std::function<int()>& body) {
  return *app_.add_subcommand(name, purpose)
              ->footer("Example:\n  fftune " + name + " " + example)
              ->callback([this, body] { chosen_ = body; });
}

int CommandLine::run(int count, char** arguments) {
  try {
    app_.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0 && app_.get_subcommands().empty()) {
      std::string names;
      for (const CLI::App* command : app_.get_subcommands({}))
        names += (names.empty() ? "" : ", ") + command->get_name();
      refuse((count > 1 ? "'" + std::string(arguments[1]) + "' is no command" : "no command was given") +
             "; the commands are " + names + ", and --help says what they do");
    }
    return app_.exit(error) == 0 ? 0 : kBadInput;
  }
  const int code = chosen_();
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
  return code;
}

fs::path this_command() { return fs::read_symlink("/proc/self/exe"); }

fs::path private_programs() { return this_command().parent_path().parent_path() / "libexec" / "fftune"; }

CLI::Option* add_path(CLI::App& command, const std::string& name, fs::path& path, const std::string& help) {
  return command.add_option_function<std::string>(
                    name, [&](const std::string& text) { path = text; }, help)
      ->type_name("PATH");
}

void add_db(CLI::App& command, fs::path& db) { add_path(command, "--db", db, "The database")->required(); }

void add_workloads(CLI::App& command, std::vector<std::string>& workloads) {
  command.add_option("workloads", workloads,
                     "Names such as r2c-f32-96x96x144, bare shapes, suites (" + suite_names() +
                         ") or files; default: standard");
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

void add_lock_dir(CLI::App& command, fs::path& folder) {
  add_path(command, "--lock-dir", folder, "The folder of GPU locks; default: $FFTUNE_LOCK_DIR, else /tmp");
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
  add_lock_dir(command, claim.lock_dir);
  command.add_flag("--lock-clocks", claim.lock_clocks, "Pin the GPU's clock until the end; needs root");
}

}  // namespace fftune
