// Workloads as rows of a spreadsheet. All text here is plain text, in the sense of workload_spelling.hpp.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/model/workload.hpp"
#include "tuner/workloads/notes.hpp"

namespace fftune {

using Cells = std::vector<std::string>;

constexpr std::string_view kCellSeparators = ",;\t|";

// Takes one row off `text` and returns its cells, trimmed, unquoted and without empty ones at the end. A cell
// in quotes may hold separators and line ends. A row that starts with # has no cells.
Cells take_row(std::string_view& text, std::string_view separators);

// Cuts a row at its first #, except in the cells numbered in `spared`.
void drop_comment(Cells& cells, const std::map<size_t, std::string>& spared = {});

// Where a header row says the fields are.
class Columns {
 public:
  // Nothing if the line is no header. Throws if it is one that lacks or repeats a column.
  static std::optional<Columns> from_header(std::string_view line);

  const std::string& separator() const { return separator_; }
  // Whether a column of whole names stands for those of the kind, the precision and the axes.
  bool has_names() const { return positions_.contains("workload"); }

  void note_ignored(Notes& notes) const;
  // `row` is the text that the cells came from.
  std::vector<Workload> parse(const Cells& whole, std::string_view row, Notes& notes) const;

 private:
  Columns(const Cells& titles, char separator);

  std::string_view cell(const Cells& cells, const std::string& field) const;
  Workload from_fields(const Cells& cells, Notes& notes) const;

  std::string separator_;
  size_t count_ = 0;
  std::map<std::string, size_t> positions_;  // by field
  std::map<size_t, std::string> ignored_;    // the other columns' titles
};

}  // namespace fftune
