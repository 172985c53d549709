// The store's writing half.
#include "plans_db/store.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <ctime>
#include <random>

#include "plans_db/storage/rows.hpp"
#include "plans_db/storage/schema.hpp"
#include "plans_db/storage/stored_program.hpp"

namespace fftune {
namespace {

std::string utc_now() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(now.tv_sec), now.tv_nsec / 1000);
}

void write_all(const sqlite::Database& database, const std::string& table, const auto& records,
               const auto&... owner) {
  database.transact([&] {
    sqlite::Statement insert = upsert(database, table);
    for (const auto& record : records) {
      if constexpr (requires { record.workload; }) raise_version_for(database, record.workload);
      rows::write(insert, owner..., record);
    }
  });
}

// Damage must be blamed on the file that has it, and must not spread.
void check_before_merge(const std::filesystem::path& path) {
  const sqlite::Database database = open_database(path, /*writing=*/false);
  check_blobs(database);
  sqlite::Statement check(database, "PRAGMA quick_check(1)");
  check.step();
  if (check.bytes() != "ok") database.fail_damaged("it fails SQLite's integrity check");
}

}  // namespace

Store::Store(const std::filesystem::path& path, Access access)
    : lock_(access == Access::write ? std::make_optional<WriterLock>(path) : std::nullopt),
      database_(open_database(path, access == Access::write)) {}

Run Store::begin_run(Run run, std::span<const Workload> workloads) {
  std::random_device random;
  run.id = fmt::format("{:08x}{:08x}", random(), random());
  run.started = utc_now();
  database_.transact([&] {
    sqlite::Statement insert_run = upsert(database_, "runs");
    rows::write(insert_run, run);
    sqlite::Statement insert_result = upsert(database_, "results");
    for (const Workload& workload : workloads) {
      raise_version_for(database_, workload);
      rows::write(insert_result, run.id, Result{.workload = workload}, std::string());
    }
  });
  return run;
}

void Store::record(const Run& run) { write_all(database_, "runs", std::span(&run, 1)); }

void Store::record(const Run& run, const Workload& workload, std::span<const Trial> trials) {
  raise_version_for(database_, workload);
  write_all(database_, "trials", trials, run.id, to_string(workload));  // without its code
}

void Store::record(const Run& run, const Result& result) {
  Result stored = result;
  if (stored.source_digest.empty()) stored.source_digest = run.toolchain.source_digest;
  if (stored.compiler.empty()) stored.compiler = run.toolchain.compiler;
  database_.transact([&] {
    raise_version_for(database_, result.workload);
    const std::optional<Program>& kernels = result.program ? result.program : result.pointwise;
    const std::string program = kernels ? store_program(database_, *kernels) : "";
    sqlite::Statement insert = upsert(database_, "results");
    rows::write(insert, run.id, stored, program);
  });
}

void Store::record(const Run& run, std::span<const Measurement> measurements) {
  write_all(database_, "measurements", measurements, run.id);
}

void Store::record(const Run& run, std::span<const Accuracy> figures) {
  write_all(database_, "accuracy", figures, run.id);
}

void Store::merge(const std::filesystem::path& other) {
  check_before_merge(other);
  if (!std::filesystem::equivalent(other, database_.path())) merge_rows(database_, other);
}

}  // namespace fftune
