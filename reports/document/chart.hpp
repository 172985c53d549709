// Charts as data. Every numeric axis is logarithmic, since each shows times or ratios.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/analysis/summary.hpp"

namespace fftune::reports {

struct Point {
  double x = 1;
  double y = 1;      // the number of a row, in a chart that has rows
  std::string hint;  // shown under the pointer
};

struct Series {
  enum class Mark : int { dots, steps, bars };

  std::string name;  // series of one name share a colour and a place in the legend
  Mark mark = Mark::dots;
  std::vector<Point> points;
};

struct Chart {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<std::string> rows;    // in place of a y axis
  std::optional<double> reference;  // an x that gets a line, and that bars start from
  std::vector<Series> series;
};

using Charts = std::vector<Chart>;

// Each gives those of its charts that have something to show.
Charts speed_charts(const GpuSummary& summary);
Charts size_charts(const GpuSummary& summary);
Charts tuning_charts(const GpuSummary& summary);
Charts accuracy_charts(const GpuSummary& summary);

// An <svg> element that needs no style sheet.
std::string to_svg(const Chart& chart);

// Makes text safe as the content of an element or an attribute.
std::string escape_markup(const std::string& text);

}  // namespace fftune::reports
