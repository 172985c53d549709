// Owners for SQLite's handles, with errors as exceptions that name the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace fftune::sqlite {

class Database {
 public:
  Database(const std::filesystem::path& path, bool create);

  void execute(const std::string& sql) const;
  // Commits what `work` does, or none of it if it throws.
  void transact(const std::function<void()>& work) const;

  const std::filesystem::path& path() const { return path_; }
  [[noreturn]] void fail_damaged(const std::string& cause) const;

 private:
  friend class Statement;

  void check(int status) const;

  std::filesystem::path path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

// Parameters are bound, and columns read, from left to right.
class Statement {
 public:
  Statement(const Database& database, const std::string& sql);

  void bind_null();
  void bind_integer(int64_t value);
  void bind_real(double value);
  void bind_text(std::string_view text);
  void bind_blob(std::string_view bytes);

  // Moves to the next row. After the last, the statement is ready to be bound again.
  bool step();

  int64_t integer();
  std::optional<double> real();
  // Text or a blob, valid until the next step.
  std::string_view bytes();

  const Database& database() const { return *database_; }

 private:
  const Database* database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
  int parameter_ = 0;
  int column_ = 0;
};

}  // namespace fftune::sqlite
