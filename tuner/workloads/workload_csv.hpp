// Workloads as rows of a spreadsheet. All text here is plain text, in the sense of workload_spelling.hpp.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/model/workload.hpp"

namespace fftune {

constexpr std::string_view kCellSeparators = ",;\t|";

// Takes one row off `text` and returns its cells, trimmed, unquoted and without empty ones at the end. A cell
// in quotes may hold separators and line ends. A row that starts with # has no cells.
std::vector<std::string> take_row(std::string_view& text, std::string_view separators);

// Cuts a row at its first #, except in the cells numbered in `notes`.
void drop_comment(std::vector<std::string>& cells, const std::set<size_t>& notes = {});

// Where a header row says the fields are.
class Columns {
 public:
  // Nothing if the line is no header. Throws if it is one that lacks or repeats a column.
  static std::optional<Columns> from_header(std::string_view line);

  const std::string& separator() const { return separator_; }
  // Nothing if the row holds only notes.
  std::optional<Workload> parse(std::vector<std::string> cells) const;

 private:
  std::string separator_;
  size_t count_ = 0;
  std::map<std::string, size_t> positions_;
  std::set<size_t> notes_;  // the columns that are passed over
};

}  // namespace fftune
