#include "plans_db/storage/schema.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "runtime/support/failure.hpp"
#include "runtime/support/files.hpp"

namespace fftune {
namespace {

constexpr std::string_view kMagic = "SQLite format 3";
constexpr uint32_t kApplicationId = 0x46465455;  // "FFTU"
// Version 2 has the same tables, and may name filters and strides. A file stays at 1 until it does.
constexpr uint32_t kSchemaVersion = 2;

// The order of columns is that of plans_db/storage/rows.hpp. Every key is content, never a row number.
constexpr std::array kTables{"runs", "results", "trials", "measurements", "accuracy", "blobs"};
constexpr const char* kSchema = R"(
CREATE TABLE runs (
  id TEXT PRIMARY KEY, started TEXT, command TEXT,
  gpu TEXT, architecture INTEGER, multiprocessors INTEGER, l2_bytes INTEGER, uuid TEXT,
  source_digest TEXT, compiler TEXT, driver TEXT, cufft TEXT,
  objective TEXT, effort TEXT, rehearsed INTEGER, shared INTEGER, limits TEXT, notes TEXT,
  revision INTEGER) WITHOUT ROWID;
CREATE TABLE results (
  run TEXT, workload TEXT, status TEXT, complete INTEGER, family TEXT, recipe TEXT, description TEXT,
  note TEXT, time_us REAL, cufft_us REAL, error REAL, conditions TEXT, source_digest TEXT, compiler TEXT,
  supersedes TEXT, program TEXT,
  revision INTEGER, PRIMARY KEY (run, workload));
CREATE TABLE trials (
  run TEXT, workload TEXT, number INTEGER, family TEXT, recipe TEXT, phase TEXT, outcome TEXT, reason TEXT,
  error REAL, calls BLOB, overhead BLOB,
  revision INTEGER, PRIMARY KEY (run, workload, number));
CREATE TABLE measurements (
  run TEXT, workload TEXT, subject TEXT, protocol TEXT, calls BLOB, overhead BLOB, detail TEXT, note TEXT,
  revision INTEGER, PRIMARY KEY (run, workload, subject, protocol));
CREATE TABLE accuracy (
  run TEXT, workload TEXT, subject TEXT, input TEXT, round_trip INTEGER, l2 REAL, max REAL,
  revision INTEGER, PRIMARY KEY (run, workload, subject, input, round_trip)) WITHOUT ROWID;
CREATE TABLE blobs (digest TEXT PRIMARY KEY, bytes BLOB, revision INTEGER);
)";

// Read without SQLite, which would replay a stranger's journal or checkpoint its log. The layout is that of
// https://sqlite.org/fileformat.html.
void check_header(const std::filesystem::path& path, bool writing) {
  constexpr size_t kUserVersionAt = 60;
  constexpr size_t kApplicationIdAt = 68;
  std::array<char, 100> header{};
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file && errno == ENOENT && writing) return;
  const ssize_t size = file ? pread(file.get(), header.data(), header.size(), 0) : -1;
  if (size < 0) refuse_file(path, std::generic_category().message(errno));
  if (size == 0) return;

  const auto word = [&](size_t offset) {
    uint32_t big_endian = 0;
    std::memcpy(&big_endian, &header.at(offset), sizeof big_endian);
    return ntohl(big_endian);
  };
  if (std::string_view(header.data(), kMagic.size()) != kMagic || word(kApplicationIdAt) != kApplicationId) {
    refuse_file(path, "not an fftune database, and left as it is; `fftune tune --db NEW_FILE` writes one");
  }
  if (word(kUserVersionAt) > kSchemaVersion) {
    throw Failure(FFTUNE_ERROR_NEWER_FORMAT,
                  fmt::format("{}: the database has schema version {} and this fftune reads up to {}; "
                              "upgrade fftune",
                              path.string(), word(kUserVersionAt), kSchemaVersion));
  }
}

// Not the header's word, which may belong to a transaction that SQLite has since rolled back.
int64_t stored_version(const sqlite::Database& database, std::string_view file = "main") {
  sqlite::Statement query(database, fmt::format("PRAGMA {}.user_version", file));
  query.step();
  return query.integer();
}

void raise_version(const sqlite::Database& database, int64_t version) {
  if (stored_version(database) < version) database.execute(fmt::format("PRAGMA user_version = {}", version));
}

struct Clauses {
  std::string parameters;   // "?, ?, "
  std::string assignments;  // "a = excluded.a, "
};

// Both leave out `revision`, the last column.
Clauses clauses(const sqlite::Database& database, const std::string& table) {
  sqlite::Statement columns(database,
                            "SELECT name, pk FROM pragma_table_info(?, 'main') WHERE name <> 'revision'");
  columns.bind_text(table);
  Clauses text;
  while (columns.step()) {
    const std::string_view name = columns.bytes();
    text.parameters += "?, ";
    if (columns.integer() == 0) text.assignments += fmt::format("{0} = excluded.{0}, ", name);
  }
  return text;
}

}  // namespace

sqlite::Database open_database(const std::filesystem::path& path, bool writing) {
  check_header(path, writing);
  sqlite::Database database(path, writing);
  if (stored_version(database) == 0) {
    if (!writing) refuse_file(path, "the file is empty; `fftune tune --db FILE` writes a database");
    database.transact([&] {
      database.execute(
          fmt::format("PRAGMA application_id = {}; PRAGMA user_version = 1; {}", kApplicationId, kSchema));
    });
  }
  if (!writing) database.execute("PRAGMA query_only = ON");
  return database;
}

void require_no_database(const std::filesystem::path& path, const std::string& what) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return;
  std::string start(kMagic.size(), '\0');
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (pread(file.get(), start.data(), start.size(), 0) > 0 && start == kMagic)
    refuse(fmt::format("{}: this is a database; give the {} another name", path.string(), what));
}

void raise_version_for(const sqlite::Database& database, const Workload& workload) {
  if (!workload.plain()) raise_version(database, kSchemaVersion);
}

sqlite::Statement upsert(const sqlite::Database& database, const std::string& table) {
  const Clauses text = clauses(database, table);
  return {database,
          fmt::format("INSERT INTO {} VALUES ({}0) ON CONFLICT DO UPDATE SET {}revision = revision + 1",
                      table, text.parameters, text.assignments)};
}

void merge_rows(const sqlite::Database& database, const std::filesystem::path& other) {
  sqlite::Statement attach(database, "ATTACH ? AS other");
  attach.bind_text(std::filesystem::absolute(other).string());
  attach.step();
  try {
    database.transact([&] {
      raise_version(database, stored_version(database, "other"));
      for (const char* table : kTables) {
        // Without a WHERE, SQLite would read the ON as the start of a join.
        database.execute(fmt::format(
            "INSERT INTO main.{0} AS ours SELECT * FROM other.{0} WHERE true ON CONFLICT DO UPDATE "
            "SET {1}revision = excluded.revision WHERE excluded.revision > ours.revision",
            table, clauses(database, table).assignments));
      }
    });
  } catch (...) {
    database.execute("DETACH other");
    throw;
  }
  database.execute("DETACH other");
}

}  // namespace fftune
