#include "plans_db/storage/sqlite.hpp"

#include <sqlite3.h>

#include <cmath>
#include <limits>

#include "runtime/support/failure.hpp"

namespace fftune::sqlite {
namespace {

// With a rollback journal, a commit waits for readers and readers wait for a commit.
constexpr int kBusyMilliseconds = 120'000;
constexpr int kPrimaryCode = 0xff;

// SQLite takes a null pointer for NULL, where an empty value is meant.
const char* start_of(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

}  // namespace

Database::Database(const std::filesystem::path& path, bool create)
    : path_(path), handle_(nullptr, sqlite3_close) {
  // Readers ask for write access too, which rolling back a crashed writer's journal needs; SQLite settles
  // for less on a protected file. An absolute path is never taken for ":memory:" or a URI.
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(
      std::filesystem::absolute(path).c_str(), &handle,
      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0), nullptr);
  handle_.reset(handle);
  check(status);
  sqlite3_busy_timeout(handle, kBusyMilliseconds);
}

void Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  const std::string cause = sqlite3_errmsg(handle_.get());
  const std::string name = path_.string() + ": ";
  if (sqlite3_extended_errcode(handle_.get()) == SQLITE_READONLY_ROLLBACK) {
    throw Failure(FFTUNE_ERROR_FILE, name + "its writer was interrupted, and recovery needs write access; " +
                                         "copy it and its -journal file to a folder of your own");
  }
  switch (status & kPrimaryCode) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      fail_damaged(cause);
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
      throw Failure(FFTUNE_ERROR_FILE, name + cause + "; check the permissions of the file and its folder");
    case SQLITE_FULL:
    case SQLITE_IOERR:
      throw std::runtime_error(name + cause + "; all that was recorded before is kept, so make room on the " +
                               "disk and run the command again");
    default:
      throw std::runtime_error(name + cause);
  }
}

void Database::fail_damaged(const std::string& cause) const {
  throw Failure(FFTUNE_ERROR_FILE, path_.string() + ": the database is damaged (" + cause +
                                       "); copy it again while nothing is writing to it");
}

void Database::execute(const std::string& sql) const {
  check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::transact(const std::function<void()>& work) const {
  execute("BEGIN");
  try {
    work();
    execute("COMMIT");
  } catch (...) {
    // This fails harmlessly where SQLite has rolled back by itself, as it may on a full disk.
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

Statement::Statement(const Database& database, const std::string& sql)
    : database_(&database), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* handle = nullptr;
  database.check(sqlite3_prepare_v2(database.handle_.get(), sql.c_str(), -1, &handle, nullptr));
  handle_.reset(handle);
}

void Statement::bind_null() { database_->check(sqlite3_bind_null(handle_.get(), ++parameter_)); }

void Statement::bind_integer(int64_t value) {
  database_->check(sqlite3_bind_int64(handle_.get(), ++parameter_, value));
}

void Statement::bind_real(double value) {
  // SQLite would store NaN as NULL, and an error of NaN must not read as none.
  if (std::isnan(value)) value = std::numeric_limits<double>::infinity();
  database_->check(sqlite3_bind_double(handle_.get(), ++parameter_, value));
}

void Statement::bind_text(std::string_view text) {
  database_->check(sqlite3_bind_text64(handle_.get(), ++parameter_, start_of(text), text.size(),
                                       SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bind_blob(std::string_view bytes) {
  database_->check(
      sqlite3_bind_blob64(handle_.get(), ++parameter_, start_of(bytes), bytes.size(), SQLITE_TRANSIENT));
}

bool Statement::step() {
  parameter_ = column_ = 0;
  const int status = sqlite3_step(handle_.get());
  database_->check(status);
  if (status == SQLITE_DONE) sqlite3_reset(handle_.get());
  return status == SQLITE_ROW;
}

int64_t Statement::integer() { return sqlite3_column_int64(handle_.get(), column_++); }

std::optional<double> Statement::real() {
  const int column = column_++;
  if (sqlite3_column_type(handle_.get(), column) == SQLITE_NULL) return std::nullopt;
  return sqlite3_column_double(handle_.get(), column);
}

std::string_view Statement::bytes() {
  const int column = column_++;
  const auto* data = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column));
  return {data, static_cast<size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

}  // namespace fftune::sqlite
