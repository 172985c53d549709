// The SQLite database of runs, trials and winners: see docs/reference/formats.md.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plans_db/records.hpp"
#include "plans_db/storage/sqlite.hpp"
#include "plans_db/storage/writer_lock.hpp"

namespace fftune {

// Each writing method is one durable transaction. Not for concurrent threads.
class Store {
 public:
  enum class Access : int {
    read,   // the file must exist
    write,  // creates the file if absent, and holds the writer's lock until destroyed
  };

  // Refuses a foreign or newer database untouched.
  Store(const std::filesystem::path& path, Access access);

  // Returns the run with its id and start time. Its workloads start as untuned results.
  Run begin_run(Run run, std::span<const Workload> workloads);
  // For a run whose marks or notes have changed since it began.
  void record(const Run& run);
  // Adds the trials, replacing those of the same numbers.
  void record(const Run& run, const Workload& workload, std::span<const Trial> trials);
  void record(const Run& run, const Result& result);
  void record(const Run& run, std::span<const Measurement> measurements);
  void record(const Run& run, std::span<const Accuracy> figures);

  // Finished trials of this workload by tune runs that `run` may resume: the same GPU, toolchain,
  // objective and marks. Oldest first.
  std::vector<Trial> resumable_trials(const Run& run, const Workload& workload) const;
  // The same trials, one at a time.
  void visit_trials(const Run& run, const Workload& workload,
                    const std::function<void(const Trial&)>& visit) const;
  // The trials that ban a recipe for this workload on the run's GPU model, driver, compiler and source.
  std::vector<Trial> bans(const Run& run, const Workload& workload) const;
  // The tuned or cuFFT results for this workload that nothing has superseded, with their programs, from
  // runs with the same GPU model, objective and marks. Best first.
  std::vector<Winner> incumbents(const Run& run, const Workload& workload) const;
  // The best incumbent for each workload, GPU model, objective and set of marks, in a fixed order.
  std::vector<Winner> winners() const;
  Winner with_program(const Winner& winner) const;

  // Oldest first.
  std::vector<Run> runs() const;
  // One for each workload that the run was asked for, without its program.
  std::vector<Result> results(const Run& run) const;
  std::vector<Measurement> measurements(const Run& run) const;
  std::vector<Accuracy> accuracy(const Run& run) const;
  // The names that only a newer fftune knows. Their rows are merged, and left out of all else.
  std::vector<std::string> unknown_workloads() const;

  // Adds all that another database holds. Neither repeating nor reordering merges changes the outcome.
  void merge(const std::filesystem::path& other);

 private:
  std::optional<WriterLock> lock_;
  sqlite::Database database_;
};

}  // namespace fftune
