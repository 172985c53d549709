// A report for people, before it is text, Markdown or HTML. Every string here is plain text.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "reports/document/chart.hpp"
#include "reports/formats/formats.hpp"

namespace fftune::reports {

struct Heading {
  int level = 2;
  std::string text;
  bool folded = false;  // on a page, all up to the next heading starts out hidden
};

struct Paragraph {
  enum class Tone : int { plain, headline, warning, command };

  std::string text;
  Tone tone = Tone::plain;
};

struct Sheet {
  enum class Holds : int { names, numbers, prose };
  struct Column {
    std::string title;
    Holds holds = Holds::numbers;
  };
  struct Line {
    std::vector<std::string> cells;
    bool stands_out = false;
  };

  std::vector<Column> columns;
  std::vector<Line> lines;
};

using Block = std::variant<Heading, Paragraph, Sheet, Charts>;

// A page is read away from the manual, so it also explains its terms and how to use the plans.
enum class Medium : int { plain, page };

std::vector<Block> compose(const Findings& findings, Medium medium);

}  // namespace fftune::reports
