#include <iostream>

#include "kernels/staleness.hpp"
#include "reports/report.hpp"
#include "tuner/commands/command_line.hpp"
#include "tuner/commands/files/export.hpp"
#include "tuner/commands/files/inspect.hpp"
#include "tuner/commands/files/merge.hpp"

namespace fftune {

void add_file_commands(CommandLine& line) {
  static ExportOptions exporting;
  static ReportOptions reporting{.is_stale = is_stale};
  static std::filesystem::path path, sources;
  static std::vector<std::string> words;
  static bool as_json = false, rebuild = false;

  CLI::App& freeze =
      line.add("export", "Freeze the winners into a plan table", "--db fftune.db -o plans.fftune", [] {
        run_export(exporting, std::cerr);
        return 0;
      });
  add_db(freeze, exporting.db);
  add_path(freeze, "-o,--output", exporting.output, "The table to write");
  freeze.add_flag("--install", exporting.install,
                  "Add the winners to your plans, which all your programs use");
  freeze.add_option("workloads", exporting.workloads, "Only these workloads, suites or files");
  freeze.add_option("--gpu", exporting.gpus, "Only GPUs whose name has this in it; may be repeated")
      ->allow_extra_args(false);
  freeze.add_option("--objective", exporting.objective, "Default: warm where there is one, else cold")
      ->check(CLI::IsMember({"warm", "cold"}));
  freeze.add_flag("--include-marked", exporting.include_marked,
                  "Admit runs on a shared GPU or under imposed limits");

  CLI::App& inspect =
      line.add("inspect", "List a table's entries and their evidence", "plans.fftune --json", [] {
        if (rebuild) return run_rebuild(path, private_programs() / "fftune-worker", std::cout);
        if (!sources.empty()) return write_sources(path, sources, std::cerr);
        run_inspect(path, as_json, std::cout);
        return 0;
      });
  add_path(inspect, "table", path, "The plan table")->required();
  CLI::Option* json = inspect.add_flag("--json", as_json, "Print JSON");
  CLI::Option* source =
      add_path(inspect, "--source", sources, "Write each entry's generated CUDA into this folder")
          ->excludes(json);
  inspect
      .add_flag("--rebuild", rebuild,
                "Compile each recipe again, and say whether its cubins and launches are identical")
      ->excludes(json, source);

  CLI::App& report =
      line.add("report", "Report speedups from a database", "--db fftune.db --format html -o report.html",
               [] { return run_report(reporting, std::cout); });
  add_db(report, reporting.db);
  report
      .add_option("--format", reporting.format,
                  "The form of the report; by default what -o's extension says, or text")
      ->check(CLI::IsMember({"text", "markdown", "csv", "json", "html"}));
  report.add_option_function<std::string>(
      "-o,--output", [](const std::string& path) { reporting.output = path; }, "Write to this file");
  CLI::Option* compare = report.add_option_function<std::string>(
      "--compare", [](const std::string& path) { reporting.compare = path; },
      "Judge the run against this database's");
  report
      .add_flag("--fail-on-regression", reporting.fail_on_regression,
                "Exit 1 if a slowdown exceeds the noise")
      ->needs(compare);

  CLI::App& merge =
      line.add("merge", "Join the databases of shards and machines", "--db all.db shard0.db shard1.db", [] {
        run_merge(path, {words.begin(), words.end()}, std::cerr);
        return 0;
      });
  add_db(merge, path);
  merge.add_option("others", words, "The databases to add")->required();
}

}  // namespace fftune
