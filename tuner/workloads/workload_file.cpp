#include "tuner/workloads/workload_file.hpp"

#include <algorithm>
#include <deque>
#include <ostream>

#include "runtime/support/failure.hpp"
#include "runtime/support/files.hpp"
#include "runtime/support/text.hpp"
#include "tuner/workloads/suites.hpp"
#include "tuner/workloads/workload_csv.hpp"
#include "tuner/workloads/workload_json.hpp"
#include "tuner/workloads/workload_spelling.hpp"

namespace fftune {
namespace {

constexpr size_t kMaxFileBytes = size_t{8} << 20;
constexpr size_t kMaxLineBytes = size_t{64} << 10;

// Whether a cell might be meant as a workload or as part of one, however misspelt. A title is what is not.
bool suggests_workload(std::string_view cell) {
  if (find_kind(cell) || find_precision(cell)) return true;
  if (std::ranges::find(kSuites, cell, &Suite::name) != kSuites.end()) return true;
  const auto fields = split(cell, '-');
  if (fields.size() > 1 && (find_kind(trim(fields[0])) || find_precision(trim(fields[1])))) return true;
  const auto words = split(cell, ' ');
  if (words.size() > 2 && find_kind(words[0]) && find_precision(words[1])) return true;
  // A shape, or a word with one in it.
  if (cell.find_first_of("0123456789") == std::string_view::npos) return false;
  return cell.find_first_not_of("0123456789x *.-") == std::string_view::npos ||
         (words.size() == 1 && cell.find_last_of("0123456789") == cell.size() - 1) ||
         (cell.find_first_of("0123456789") == 0 && words[0].find('x') != std::string_view::npos);
}

// A name or a shape of several axes, or a kind beside a precision. A year, a date or one word might be a
// title.
bool surely_workload(const Cells& cells) {
  const auto any = [&](const auto& test) { return std::ranges::any_of(cells, test); };
  const auto spells_shape = [](std::string_view cell) {
    return cell.find('x') != std::string_view::npos &&
           cell.find_first_not_of("0123456789x ") == std::string_view::npos;
  };
  const auto is_name = [&](std::string_view cell) {
    const auto fields = split(cell, '-');
    return spells_shape(fields[0]) || (fields.size() > 2 && find_precision(trim(fields[1])));
  };
  return any(is_name) ||
         (any([](const auto& cell) { return find_kind(cell).has_value(); }) &&
          any([](const auto& cell) { return find_precision(cell).has_value(); }) && cells.size() > 2);
}

bool is_json(std::string_view line) { return line.starts_with('{') || line.starts_with("[{") || line == "["; }

// Code must keep its letter case and its signs, so lines with hooks are set aside before the rest is made
// plain. Each leaves this in its place.
constexpr std::string_view kSetAside = "{hooks}";

std::string without_hooks(std::string_view text, std::deque<std::string>& set_aside) {
  std::string rest;
  for (const std::string_view line : split(text, '\n')) {
    const size_t start = line.find_first_not_of(" \t\ufeff");
    const auto has = [&](std::string_view key) { return line.find(key) != std::string_view::npos; };
    const bool hooked = start != std::string_view::npos && line[start] == '{' && !has("\"definition\"") &&
                        (has("\"before\"") || has("\"middle\"") || has("\"after\""));
    if (hooked) set_aside.emplace_back(line.substr(start));
    rest.append(hooked ? kSetAside : line) += '\n';
  }
  rest.pop_back();
  return rest;
}

// Each line is read on its own terms: as JSON, a header, a row under the last header, or a name.
class Reader {
 public:
  Reader(std::string_view text, std::deque<std::string> hooked, const WorkloadSink& sink, Notes& notes)
      : rest_(text), hooked_(std::move(hooked)), sink_(&sink), notes_(&notes) {}

  // Returns whether there was a workload.
  bool read() {
    find_titles();
    while (!rest_.empty()) read_next();
    return found_any_;
  }

 private:
  std::string_view next_line() const {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    if (line.size() > kMaxLineBytes) refuse("the line is longer than the limit of 64 KiB");
    return line;
  }

  void skip(std::string_view line) {
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    ++notes_->line;
  }

  // Looks ahead for a header or JSON with no sure workload before it, since all above that is a title.
  void find_titles() {
    const std::string_view start = rest_;
    while (!rest_.empty()) {
      const std::string_view line = next_line();
      const auto header = Columns::from_header(line);
      if (header || is_json(trim(line))) {
        titles_end_ = notes_->line;
        // "Name;Ada" passes for a header too, so a better one may follow.
        if (!header || !header->has_names()) break;
      }
      std::string unquoted(line);
      std::erase(unquoted, '"');
      std::string_view row = unquoted;
      if (surely_workload(take_row(row, kCellSeparators))) break;
      skip(line);
    }
    only_numbers_ = rest_.empty();
    rest_ = start;
    notes_->line = 1;
  }

  void read_next() {
    const std::string_view line = next_line();
    if (read_whole_line(line)) return skip(line);
    const std::string_view before = rest_;
    const Cells cells = take_row(rest_, columns_ ? columns_->separator() : kCellSeparators);
    const std::string_view row = before.substr(0, before.size() - rest_.size());
    if (trim(row).find('\n') != std::string_view::npos) {
      notes_->add("a quotation mark joins the next line to " + quoted_excerpt(line));
    }
    add(columns_ ? columns_->parse(cells, trim(row), *notes_) : read_name(cells, line));
    notes_->line += std::ranges::count(row, '\n');
  }

  bool read_whole_line(std::string_view line) {
    const std::string_view content = trim(line);
    if (content.find_first_not_of(",;\t| ") == std::string_view::npos) return true;
    if (content.starts_with("//")) {
      if (columns_) notes_->add("skipped " + quoted_excerpt(content) + " as a comment");
    } else if (notes_->line < titles_end_) {
      if (!content.starts_with('#')) note_title(content);
    } else if (content == kSetAside && !hooked_.empty()) {
      add({parse_workload(hooked_.front())});
      hooked_.pop_front();
    } else if (is_json(content)) {
      add({parse_json_workload(content, *notes_)});
    } else if (auto header = Columns::from_header(line)) {
      columns_ = std::move(header);
      columns_->note_ignored(*notes_);
    } else {
      return false;
    }
    return true;
  }

  std::vector<Workload> read_name(Cells cells, std::string_view line) {
    drop_comment(cells);
    std::erase(cells, "");
    if (cells.empty()) return {};
    if (!found_any_ && std::ranges::none_of(cells, suggests_workload)) {
      note_title(line);
      return {};
    }
    if (cells.size() > 1) {
      refuse(
          "several cells and no header above them; write one name a line, or start with a row such as "
          "kind,precision,nz,ny,nx or workload,note");
    }
    if (!found_any_ && !only_numbers_ && parse_integer(cells.front())) {
      notes_->add("took " + cells.front() + " for a 1D shape; if it is a title, put # before it");
    }
    return workloads_named(cells.front());
  }

  void note_title(std::string_view line) {
    notes_->add("skipped " + quoted_excerpt(trim(line)) + " as a title");
  }

  void add(const std::vector<Workload>& workloads) {
    for (const Workload& workload : workloads) (*sink_)(workload);
    found_any_ = found_any_ || !workloads.empty();
  }

  std::string_view rest_;
  std::deque<std::string> hooked_;
  const WorkloadSink* sink_;
  Notes* notes_;
  std::optional<Columns> columns_;
  int64_t titles_end_ = 0;  // a line's number
  bool only_numbers_ = false;
  bool found_any_ = false;
};

}  // namespace

void read_workload_file(const std::filesystem::path& path, const WorkloadSink& sink, std::ostream& log) {
  std::deque<std::string> hooked;
  const std::string text = plain_text(without_hooks(read_file(path, kMaxFileBytes), hooked));
  if (text.find('\0') != std::string::npos) {
    refuse(path.string() + ": this is UTF-16 or not text at all; save it as UTF-8 text or CSV");
  }
  Notes notes;
  bool found_any = false;
  try {
    found_any = Reader(text, std::move(hooked), sink, notes).read();
  } catch (const Failure& failure) {
    refuse(path.string() + ":" + std::to_string(notes.line) + ": " + failure.what());
  }
  if (!found_any) {
    refuse(path.string() + ": holds no workload; write one name a line, such as r2c-f32-96x96x144" +
           notes.text());
  }
  if (!notes.text().empty()) log << "note: in " << path.string() << notes.text() << '\n';
}

}  // namespace fftune
