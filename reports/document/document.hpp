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
};

struct Paragraph {
  enum class Tone : int { plain, headline, warning };

  std::string text;
  Tone tone = Tone::plain;
};

struct Table {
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

using Charts = std::vector<Chart>;
using Block = std::variant<Heading, Paragraph, Table, Charts>;

std::vector<Block> compose(const Findings& findings);

}  // namespace fftune::reports
