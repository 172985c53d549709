#include "tuner/workloads/workload_file.hpp"

#include <algorithm>

#include "runtime/support/failure.hpp"
#include "runtime/support/files.hpp"
#include "runtime/support/text.hpp"
#include "tuner/workloads/suites.hpp"
#include "tuner/workloads/workload_csv.hpp"
#include "tuner/workloads/workload_json.hpp"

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

// Each line is read on its own terms: as JSON, a header, a row under the last header, or a name.
class Reader {
 public:
  Reader(std::string_view text, WorkloadList& list) : rest_(text), list_(&list) {}

  bool done() const { return rest_.empty(); }
  bool found_any() const { return found_any_; }
  int64_t line_number() const { return line_number_; }

  void read_next() {
    const std::string_view before = rest_;
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    if (line.size() > kMaxLineBytes) refuse("the line is longer than the limit of 64 KiB");
    if (read_whole_line(line)) {
      rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    } else {
      read_cells(take_row(rest_, columns_ ? columns_->separator() : kCellSeparators));
    }
    line_number_ += std::ranges::count(before.substr(0, before.size() - rest_.size()), '\n');
  }

 private:
  bool read_whole_line(std::string_view line) {
    const std::string_view content = trim(line);
    if (content.empty() || content.starts_with("//")) return true;
    if (content.starts_with('{') || content.starts_with("[{") || content == "[") {
      list_->add(parse_json_workload(content));
      found_any_ = true;
      return true;
    }
    auto header = Columns::from_header(line);
    if (!header) return false;
    columns_ = std::move(header);
    return true;
  }

  void read_cells(std::vector<std::string> cells) {
    if (cells.empty()) return;
    if (columns_) {
      const auto workload = columns_->parse(std::move(cells));
      if (!workload) return;
      list_->add(*workload);
    } else {
      drop_comment(cells);
      std::erase(cells, "");
      if (cells.empty()) return;
      if (!found_any_ && std::ranges::none_of(cells, suggests_workload)) return;
      if (cells.size() > 1) {
        refuse(
            "several cells and no header above them; write one name a line, or start with the row "
            "kind,precision,nz,ny,nx");
      }
      list_->add_name(cells.front());
    }
    found_any_ = true;
  }

  std::string_view rest_;
  WorkloadList* list_;
  std::optional<Columns> columns_;
  int64_t line_number_ = 1;
  bool found_any_ = false;
};

}  // namespace

void read_workload_file(const std::filesystem::path& path, WorkloadList& list) {
  const std::string text = plain_text(read_file(path, kMaxFileBytes));
  if (text.find('\0') != std::string::npos) {
    refuse(path.string() + ": this is UTF-16 or not text at all; save it as UTF-8 text or CSV");
  }
  Reader reader(text, list);
  try {
    while (!reader.done()) reader.read_next();
  } catch (const Failure& failure) {
    refuse(path.string() + ":" + std::to_string(reader.line_number()) + ": " + failure.what());
  }
  if (!reader.found_any()) {
    refuse(path.string() + ": holds no workload; write one name a line, such as r2c-f32-96x96x144");
  }
}

}  // namespace fftune
