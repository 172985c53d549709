#include "tuner/workloads/workload_csv.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "runtime/support/failure.hpp"
#include "runtime/support/text.hpp"
#include "tuner/workloads/workload_spelling.hpp"

namespace fftune {
namespace {

constexpr size_t kMaxCells = 16'384;  // as in a spreadsheet

constexpr std::array<std::string_view, 5> kParts{"kind", "precision", "nz", "ny", "nx"};
constexpr std::array<std::string_view, 6> kBatchTitles{"batch",      "batches", "batchsize",
                                                       "batchcount", "nbatch",  "howmany"};

bool is_part(const std::string& field) { return std::ranges::count(kParts, field) != 0; }

// So that "batch size" and "n_x" are known.
std::string field_of(std::string title) {
  std::erase_if(title, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return title;
}

// Of the column of whole names.
Cells::const_iterator find_names(const Cells& titles) {
  const auto found = std::ranges::find(titles, "workload");
  return found == titles.end() ? std::ranges::find(titles, "name") : found;
}

void drop_empty_tail(Cells& cells) {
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

// As it is written: a workload forgets the stride of a batch of 1.
bool has_strides(std::string_view name) {
  return std::ranges::any_of(split(name, '-'), [](std::string_view field) {
    field = trim(field);
    return field != "inplace" && (field.starts_with("in") || field.starts_with("out"));
  });
}

}  // namespace

Cells take_row(std::string_view& text, std::string_view separators) {
  Cells cells(1);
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

void drop_comment(Cells& cells, const std::map<size_t, std::string>& spared) {
  for (size_t i = 0; i < cells.size(); ++i) {
    const size_t start = cells[i].find('#');
    if (start == std::string::npos || spared.contains(i) || !starts_comment(cells[i].substr(start))) continue;
    cells[i] = std::string(trim(cells[i].substr(0, start)));
    cells.resize(i + 1);
  }
  drop_empty_tail(cells);
}

std::optional<Columns> Columns::from_header(std::string_view line) {
  const auto mentions = [&](const char* word) { return line.find(word) != std::string_view::npos; };
  if (std::ranges::none_of(std::array{"nx", "kind", "workload", "name"}, mentions)) return {};
  if (std::ranges::count(line, '"') % 2 != 0) return {};
  for (const char separator : kCellSeparators) {
    std::string_view rest = line;
    // A column of row numbers is often titled #.
    if (rest.starts_with(std::string{'#', separator})) rest.remove_prefix(1);
    const Cells titles = take_row(rest, std::string(1, separator));
    // A row of data may have "name" for a note, but it has a kind or a shape too.
    const bool names = titles.size() > 1 && find_names(titles) != titles.end() &&
                       std::ranges::none_of(titles, [](const std::string& title) {
                         const auto fields = split(title, '-');
                         return find_kind(fields[0]) || (fields.size() > 2 && find_precision(fields[1])) ||
                                title.find_first_of("0123456789") == 0;
                       });
    if (names || std::ranges::count_if(titles, is_part, field_of) >= 2) return Columns(titles, separator);
  }
  return {};
}

Columns::Columns(const Cells& titles, char separator) : separator_(1, separator), count_(titles.size()) {
  const auto has = [&](const char* field) { return std::ranges::count(titles, field, field_of) != 0; };
  const auto names = find_names(titles);
  const bool by_name = names != titles.end() && !has("nx");
  for (size_t i = 0; i < count_; ++i) {
    std::string field = field_of(titles[i]);
    if (std::ranges::count(kBatchTitles, field) != 0) field = "batch";
    const bool holds_names = by_name && std::cmp_equal(i, names - titles.begin());
    if (holds_names) field = "workload";
    if (holds_names || (!by_name && is_part(field)) || field == "batch" || field == "direction") {
      if (!positions_.emplace(field, i).second) refuse("two columns are named " + field);
    } else if (field.find("batch") != std::string::npos || field.find("place") != std::string::npos) {
      // Other columns are notes, but passing over one of these would tune the wrong transform.
      refuse("the column " + quoted_excerpt(titles[i]) +
             " would be ignored; call the batch's column 'batch', " + "and list in-place workloads by name");
    } else {
      ignored_[i] = titles[i];
    }
  }
  if (by_name) return;
  for (const char* field : {"kind", "precision", "nx", has("nz") ? "ny" : "nx"}) {
    if (has(field)) continue;
    refuse("the header has no column " + std::string(field) +
           "; it needs kind, precision and nx, with ny for 2D and nz for 3D, or else whole names under "
           "'workload'");
  }
}

void Columns::note_ignored(Notes& notes) const {
  for (const auto& [position, title] : ignored_) {
    if (!title.empty()) notes.add("ignored the column " + quoted_excerpt(title));
  }
}

std::string_view Columns::cell(const Cells& cells, const std::string& field) const {
  const auto found = positions_.find(field);
  if (found == positions_.end() || found->second >= cells.size()) return {};
  return cells[found->second];
}

Workload Columns::from_fields(const Cells& cells, Notes& notes) const {
  const std::string_view kind = cell(cells, "kind");
  if (!find_kind(kind))
    refuse("kind is " + quoted_excerpt(kind) +
           "; use r2c, c2r, c2c or ic2c, and list r2r and filters by name");
  const auto precision = find_precision(cell(cells, "precision"));
  if (!precision) refuse("precision is " + quoted_excerpt(cell(cells, "precision")) + "; use f32 or f64");
  Workload workload{*find_kind(kind), *precision};
  bool leading = true;  // only the slowest axes may be absent
  bool left_empty = false;
  for (const auto& [axis, length] : {std::pair{"nz", &workload.nz}, std::pair{"ny", &workload.ny}}) {
    leading = leading && cell(cells, axis).empty();
    if (!leading) *length = parse_size(axis, cell(cells, axis));
    left_empty = left_empty || (leading && positions_.contains(axis));
  }
  workload.nx = parse_size("nx", cell(cells, "nx"));
  if (left_empty) notes.add("an empty axis counts as 1, which gives " + to_string(workload));
  return workload;
}

std::vector<Workload> Columns::parse(const Cells& whole, std::string_view row, Notes& notes) const {
  Cells cells = whole;
  drop_comment(cells, ignored_);
  if (cells.size() > count_) {
    refuse("the row has " + std::to_string(cells.size()) + " cells and the header " + std::to_string(count_) +
           "; name every column, and write numbers in plain digits");
  }
  if (std::ranges::all_of(positions_, [&](const auto& field) { return cell(cells, field.first).empty(); })) {
    if (row.find_first_not_of(separator_ + "\" ") != std::string_view::npos) {
      notes.add("skipped " + quoted_excerpt(row) +
                (cells.empty() ? " as a comment" : ", which holds only notes"));
    }
    return {};
  }
  if (cells != whole) notes.add("ignored the comment in " + quoted_excerpt(row));
  for (size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].empty() || !ignored_.contains(i) || !ignored_.at(i).empty()) continue;
    notes.add("ignored column " + std::to_string(i + 1) + ", which has no title");
  }

  auto workloads =
      has_names() ? workloads_named(cell(cells, "workload")) : std::vector{from_fields(cells, notes)};
  for (Workload& workload : workloads) {
    if (const std::string_view text = cell(cells, "batch"); !text.empty()) {
      const int64_t batch = parse_size("batch", text);
      if (workload.batch == 1 && batch != 1 && has_strides(cell(cells, "workload"))) {
        refuse("a name with strides needs its batch in it; add -b" + std::to_string(batch) + " before them");
      }
      if (workload.batch != 1 && workload.batch != batch) {
        refuse("batch is " + std::to_string(batch) + " and the name is " + to_string(workload) +
               "; correct one of them");
      }
      workload.batch = batch;
    }
    if (const std::string_view text = cell(cells, "direction"); !text.empty()) {
      const auto inverse = find_inverse(text);
      if (!inverse) refuse("direction is " + quoted_excerpt(text) + "; use forward or inverse");
      workload = directed(workload, *inverse);
    }
  }
  return workloads;
}

}  // namespace fftune
