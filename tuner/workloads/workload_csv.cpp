#include "tuner/workloads/workload_csv.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "runtime/support/failure.hpp"
#include "tuner/workloads/workload_spelling.hpp"

namespace fftune {
namespace {

constexpr std::array<std::string_view, 5> kRequired{"kind", "precision", "nz", "ny", "nx"};
constexpr size_t kMaxCells = 16'384;  // as in a spreadsheet

bool is_required(const std::string& name) { return std::ranges::count(kRequired, name) != 0; }

void drop_empty_tail(std::vector<std::string>& cells) {
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

// Takes all up to the closing quote off `text`, which starts after the opening one.
std::string take_quoted(std::string_view& text) {
  std::string cell;
  while (true) {
    const size_t end = text.find('"');
    if (end == std::string_view::npos) refuse("a quotation mark is never closed");
    cell += text.substr(0, end);
    text.remove_prefix(end + 1);
    if (!text.starts_with('"')) return cell;
    cell += '"';
    text.remove_prefix(1);
  }
}

// A formula that failed, such as #REF! or #N/A, must not pass for a comment and take its row with it.
bool starts_comment(std::string_view text) {
  if (!text.starts_with('#')) return false;
  const std::string_view word = text.substr(0, text.find_first_of(",;\t| \n"));
  return word != "#n/a" && word != "#nv" && !word.ends_with('!') && !word.ends_with('?');
}

int64_t parse_size(const std::string& column, std::string_view cell) {
  // Spreadsheets write 96 as 96.0, 96,00 or 9.6e+01. Three digits after the mark could as well be thousands.
  std::string digits(cell);
  std::ranges::replace(digits, ',', '.');
  const size_t mark = digits.find('.');
  const bool ambiguous = mark != std::string::npos && digits.size() == mark + 4;
  double size = 0;
  const char* end = digits.data() + digits.size();
  const auto parsed = std::from_chars(digits.data(), end, size);
  if (ambiguous || parsed.ec != std::errc{} || parsed.ptr != end || size != std::floor(size) ||
      std::abs(size) > static_cast<double>(kMaxElements)) {
    refuse(column + " is " + quoted_excerpt(cell) +
           "; it must be a whole number from 1 to 2^40, in plain digits");
  }
  return static_cast<int64_t>(size);
}

}  // namespace

std::vector<std::string> take_row(std::string_view& text, std::string_view separators) {
  std::vector<std::string> cells(1);
  bool blank = true;  // nothing but spaces in this cell yet
  bool comment = false;
  while (!text.empty()) {
    const char c = text.front();
    comment = comment || (cells.size() == 1 && blank && starts_comment(text));
    text.remove_prefix(1);
    if (c == '\n') break;
    if (comment) continue;
    if (separators.find(c) != std::string_view::npos) {
      if (cells.size() == kMaxCells) refuse("the row has more than 16384 cells");
      cells.emplace_back();
      blank = true;
    } else if (c == '"' && blank) {
      cells.back() = take_quoted(text);
      blank = false;
    } else {
      cells.back() += c;
      blank = blank && c == ' ';
    }
  }
  for (std::string& cell : cells) cell = std::string(trim(cell));
  // A spreadsheet puts quotes round a comment that has a separator in it.
  if (starts_comment(cells.front())) cells.clear();
  drop_empty_tail(cells);
  return cells;
}

void drop_comment(std::vector<std::string>& cells, const std::set<size_t>& notes) {
  for (size_t i = 0; i < cells.size(); ++i) {
    const size_t start = cells[i].find('#');
    if (start == std::string::npos || notes.contains(i) || !starts_comment(cells[i].substr(start))) continue;
    cells[i] = std::string(trim(cells[i].substr(0, start)));
    cells.resize(i + 1);
  }
  drop_empty_tail(cells);
}

std::optional<Columns> Columns::from_header(std::string_view line) {
  if (line.find("nx") == std::string_view::npos && line.find("kind") == std::string_view::npos) return {};
  if (std::ranges::count(line, '"') % 2 != 0) return {};
  for (const char separator : kCellSeparators) {
    Columns columns;
    columns.separator_ = separator;
    std::string_view rest = line;
    const std::vector<std::string> names = take_row(rest, columns.separator_);
    if (std::ranges::count_if(names, is_required) < 2) continue;

    for (const std::string& name : names) {
      if (is_required(name) || name == "batch") {
        if (!columns.positions_.emplace(name, columns.count_).second) refuse("two columns are named " + name);
      } else if (name.find("batch") != std::string::npos || name.find("place") != std::string::npos) {
        // Other columns are notes, but passing over one of these would tune the wrong transform.
        refuse("the column " + quoted_excerpt(name) + " would be ignored; call the batch's column 'batch', " +
               "and list in-place workloads by name");
      } else {
        columns.notes_.insert(columns.count_);
      }
      ++columns.count_;
    }
    for (const std::string_view name : kRequired) {
      if (columns.positions_.contains(std::string(name))) continue;
      refuse("the header has no column " + std::string(name) + "; it needs kind, precision, nz, ny and nx");
    }
    return columns;
  }
  return {};
}

std::optional<Workload> Columns::parse(std::vector<std::string> cells) const {
  drop_comment(cells, notes_);
  if (cells.size() > count_) {
    refuse("the row has " + std::to_string(cells.size()) + " cells and the header " + std::to_string(count_) +
           "; name every column, and write numbers in plain digits");
  }
  const auto cell = [&](const std::string& column) -> std::string_view {
    const auto found = positions_.find(column);
    if (found == positions_.end() || found->second >= cells.size()) return {};
    return cells[found->second];
  };
  if (std::ranges::all_of(positions_, [&](const auto& column) { return cell(column.first).empty(); }))
    return {};
  const auto kind = find_kind(cell("kind"));
  if (!kind) refuse("kind is " + quoted_excerpt(cell("kind")) + "; use r2c, c2r, c2c or ic2c");
  const auto precision = find_precision(cell("precision"));
  if (!precision) refuse("precision is " + quoted_excerpt(cell("precision")) + "; use f32 or f64");
  const auto size = [&](const std::string& column) { return parse_size(column, cell(column)); };
  return Workload{*kind,      *precision, size("nz"),
                  size("ny"), size("nx"), cell("batch").empty() ? 1 : size("batch")};
}

}  // namespace fftune
