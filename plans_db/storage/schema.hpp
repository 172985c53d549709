// The database's tables, and the statements that follow from their shape.
#pragma once

#include <filesystem>
#include <string>

#include "plans_db/storage/sqlite.hpp"
#include "runtime/model/workload.hpp"

namespace fftune {

// Refuses a foreign or newer file before SQLite can touch it. With `writing`, an absent or empty file gets
// the tables.
sqlite::Database open_database(const std::filesystem::path& path, bool writing);

// Refuses a path that holds any SQLite database. `what` would be written there, such as "table".
void require_no_database(const std::filesystem::path& path, const std::string& what);

// Comes before each write of the workload's name, so that an fftune which could not read that name refuses
// the file as newer.
void raise_version_for(const sqlite::Database& database, const Workload& workload);

// Adds a row, or replaces the one with its key and counts a revision. Its parameters are all the table's
// columns but `revision`.
sqlite::Statement upsert(const sqlite::Database& database, const std::string& table);

// Takes from `other` each row that is new, or of a later revision. A run has one writer in its life, so the
// copies of a row are states of one history, and the latest wins in whatever order they arrive.
void merge_rows(const sqlite::Database& database, const std::filesystem::path& other);

}  // namespace fftune
