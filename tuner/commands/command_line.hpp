// What the commands' flags share. Each room or file beside this one adds its own commands.
#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "harness/machine/machine_claim.hpp"

namespace fftune {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;

class CommandLine {
 public:
  explicit CommandLine(const std::string& version);

  // `body` runs once all flags are read, and returns the exit code.
  CLI::App& add(const std::string& name, const std::string& purpose, const std::string& example,
                const std::function<int()>& body);
  int run(int count, char** arguments);

 private:
  CLI::App app_{"Finds the fastest FFT plans for a GPU, proves them against cuFFT and freezes them.",
                "fftune"};
  std::function<int()> chosen_;
};

void add_tuning_commands(CommandLine& line);
void add_gpu_commands(CommandLine& line);
void add_file_commands(CommandLine& line);
void add_plans_command(CommandLine& line);
// Returns how many of the arguments are fftune's. The rest are the program's, and no parser may touch them.
int add_run_command(CommandLine& line, int count, char** arguments);

CLI::Option* add_path(CLI::App& command, const std::string& name, std::filesystem::path& path,
                      const std::string& help);
void add_db(CLI::App& command, std::filesystem::path& db);
void add_workloads(CLI::App& command, std::vector<std::string>& workloads);
void add_device(CLI::App& command, int& device);
void add_budget(CLI::App& command, double& seconds);
void add_lock_dir(CLI::App& command, std::filesystem::path& folder);
void add_claim(CLI::App& command, ClaimOptions& claim);

std::filesystem::path this_command();
// The folder of the programs that only this command starts.
std::filesystem::path private_programs();

}  // namespace fftune
