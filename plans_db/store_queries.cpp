// The store's reading half.
#include <map>

#include "plans_db/ranking.hpp"
#include "plans_db/storage/rows.hpp"
#include "plans_db/storage/stored_program.hpp"
#include "plans_db/store.hpp"

namespace fftune {
namespace {

using sqlite::Statement;

constexpr const char* kTrialColumns =
    "number, family, recipe, phase, outcome, reason, error, calls, overhead";

// Reads the next columns. False if the record's workload is one that only a newer fftune knows.
bool read_known(Statement& row, auto& record) {
  rows::get(row, record);
  return record.workload != kUnknownWorkload;
}

// A plan that only a newer fftune can run counts as none.
bool read_known(Statement& row, Result& result) {
  rows::get(row, result);
  if (const std::string unknown = unknown_in_program(row.database(), row.bytes()); !unknown.empty()) {
    result = {.workload = result.workload, .note = "its plan needs a newer fftune, which knows " + unknown};
  }
  return result.workload != kUnknownWorkload;
}

// Reads the tables whose first column is the run.
template <class Record>
std::vector<Record> of_run(const sqlite::Database& database, const std::string& table, const Run& run,
                           const std::string& order) {
  Statement row =
      rows::query(database, "SELECT * FROM " + table + " WHERE run = ? ORDER BY " + order, run.id);
  std::vector<Record> records;
  while (row.step()) {
    row.bytes();
    if (Record record; read_known(row, record)) records.push_back(std::move(record));
  }
  return records;
}

// A run's columns, then its result's.
constexpr const char* kTunedResults =
    "SELECT runs.*, results.* FROM runs CROSS JOIN results ON run = id WHERE command = 'tune' ";

Winner read_winner(Statement& row) {
  Winner winner;
  rows::get(row, winner.run);
  row.integer();  // the run's revision
  row.bytes();    // its id again
  if (!read_known(row, winner.result)) winner.result.status = Status::untuned;
  return winner;
}

void load_programs(const sqlite::Database& database, std::vector<Winner>& winners) {
  std::map<std::string, Blob> blobs;
  for (auto& [run, result] : winners) {
    Statement row = rows::query(database, "SELECT program FROM results WHERE run = ? AND workload = ?",
                                run.id, result.workload);
    const std::string_view text = row.step() ? row.bytes() : "";
    if (!text.empty())
      (result.status == Status::cufft ? result.pointwise : result.program) =
          load_program(database, text, result.workload, blobs);
  }
}

}  // namespace

void Store::visit_trials(const Run& run, const Workload& workload,
                         const std::function<void(const Trial&)>& visit) const {
  // Sorting the runs alone spares SQLite from sorting all their trials.
  Statement earlier = rows::query(
      database_,
      "SELECT id FROM runs WHERE command = 'tune' AND (gpu, architecture, multiprocessors, l2_bytes, uuid, "
      "source_digest, compiler, driver, cufft, objective, rehearsed, shared, limits) = "
      "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ORDER BY started, id",
      run.gpu, run.uuid, run.toolchain, run.objective, run.rehearsed, run.shared, run.limits);
  Statement row(database_, std::string("SELECT ") + kTrialColumns +
                               " FROM trials WHERE run = ? AND workload = ? AND outcome <> 'started' "
                               "ORDER BY number");
  Trial trial;
  while (earlier.step()) {
    row.bind_text(earlier.bytes());
    rows::put(row, to_string(workload));
    while (row.step()) {
      rows::get(row, trial);
      visit(trial);
    }
  }
}

std::vector<Trial> Store::resumable_trials(const Run& run, const Workload& workload) const {
  std::vector<Trial> trials;
  visit_trials(run, workload, [&](const Trial& trial) { trials.push_back(trial); });
  return trials;
}

std::vector<Trial> Store::bans(const Run& run, const Workload& workload) const {
  // CROSS JOIN makes SQLite walk the few runs and reach trials by their key, rather than scan them all.
  Statement row =
      rows::query(database_,
                  std::string("SELECT ").append(kTrialColumns) +
                      " FROM runs CROSS JOIN trials ON run = id WHERE workload = ? AND (gpu, architecture, "
                      "multiprocessors, "
                      "l2_bytes, source_digest, compiler, driver, rehearsed) = (?, ?, ?, ?, ?, ?, ?, ?) "
                      "AND outcome IN ('compile_error', 'fault', 'hang') ORDER BY started, id, number",
                  to_string(workload), run.gpu, run.toolchain.source_digest, run.toolchain.compiler,
                  run.toolchain.driver, run.rehearsed);
  std::vector<Trial> trials;
  while (row.step()) rows::get(row, trials.emplace_back());
  return trials;
}

std::vector<Winner> Store::incumbents(const Run& run, const Workload& workload) const {
  std::vector<Winner> rivals;
  database_.transact([&] {
    Statement row = rows::query(database_, std::string(kTunedResults) + "AND workload = ?", workload);
    while (row.step()) {
      Winner rival = read_winner(row);
      if (league(rival.run) == league(run)) rivals.push_back(std::move(rival));
    }
    rivals = rank(std::move(rivals));
    load_programs(database_, rivals);
  });
  return rivals;
}

std::vector<Winner> Store::winners() const {
  std::vector<Winner> best;
  database_.transact([&] {
    std::map<std::pair<decltype(league(Run{})), Workload>, std::vector<Winner>> contests;
    Statement row(database_, kTunedResults);
    while (row.step()) {
      const Winner rival = read_winner(row);
      contests[{league(rival.run), rival.result.workload}].push_back(rival);
    }
    for (auto& [contest, rivals] : contests) {
      std::vector<Winner> ranked = rank(std::move(rivals));
      if (!ranked.empty()) best.push_back(std::move(ranked.front()));
    }
    load_programs(database_, best);
  });
  return best;
}

Winner Store::with_program(const Winner& winner) const {
  std::vector<Winner> one{winner};
  load_programs(database_, one);
  return one.front();
}

std::vector<std::string> Store::unknown_workloads() const {
  Statement row(database_, "SELECT workload FROM results UNION SELECT workload FROM measurements");
  std::vector<std::string> names;
  while (row.step()) {
    if (const std::string_view name = row.bytes(); !known_workload(name)) names.emplace_back(name);
  }
  return names;
}

std::vector<Run> Store::runs() const {
  Statement row(database_, "SELECT * FROM runs ORDER BY started, id");
  std::vector<Run> all;
  while (row.step()) rows::get(row, all.emplace_back());
  return all;
}

std::vector<Result> Store::results(const Run& run) const {
  return of_run<Result>(database_, "results", run, "workload");
}

std::vector<Measurement> Store::measurements(const Run& run) const {
  return of_run<Measurement>(database_, "measurements", run, "workload, subject, protocol");
}

std::vector<Accuracy> Store::accuracy(const Run& run) const {
  return of_run<Accuracy>(database_, "accuracy", run, "workload, subject, input, round_trip");
}

}  // namespace fftune
