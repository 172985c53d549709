#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace fftune {

// What a reader passed over or had to assume in one file, so that nothing is dropped without a word.
class Notes {
 public:
  // A remark that recurs is kept for its first line only.
  void add(const std::string& remark) {
    if (seen_.size() > kMaxRemarks || !seen_.insert(remark).second) return;
    text_ += "\n  line " + std::to_string(line) + ": " +
             (seen_.size() > kMaxRemarks ? "more follows, past the limit of 100 remarks" : remark);
  }

  // Each remark after a line feed.
  const std::string& text() const { return text_; }

  int64_t line = 1;  // the one being read

 private:
  static constexpr size_t kMaxRemarks = 100;

  std::set<std::string> seen_;
  std::string text_;
};

}  // namespace fftune
