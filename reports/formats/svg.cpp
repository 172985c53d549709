#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "reports/document/chart.hpp"

namespace fftune::reports {
namespace {

// In pixels. At this width the labels are still legible when a phone shrinks the chart.
constexpr double kWidth = 400;
constexpr double kRightMargin = 14;
constexpr double kBottomMargin = 36;
constexpr double kAxisMargin = 50;
constexpr double kPlotHeight = 260;
constexpr double kRowHeight = 14;
constexpr double kCharacterWidth = 6.4;
constexpr double kTickRoom = 26;
constexpr size_t kMaxTicks = 7;

// The palette of Okabe and Ito, which colour-blind readers can tell apart.
constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#888888"};

// Maps values to pixels.
class Axis {
 public:
  Axis(const std::vector<double>& values, double from, double to) : from_(from), to_(to) {
    const auto [low, high] = std::ranges::minmax(values);
    const double margin = std::max(std::pow(high / low, 0.04), 1.03);
    low_ = low / margin;
    high_ = high * margin;
  }

  double operator()(double value) const {
    return from_ + (to_ - from_) * std::log(value / low_) / std::log(high_ / low_);
  }

  // The finest set of round numbers that leaves room for their labels.
  std::vector<double> ticks() const {
    const std::vector<std::vector<double>> sets{
        {1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.8, 2, 2.2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 9},
        {1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8},
        {1, 1.5, 2, 3, 5, 7},
        {1, 2, 5},
        {1}};
    std::vector<double> ticks;
    for (const auto& mantissas : sets) {
      ticks.clear();
      for (int exponent = static_cast<int>(std::floor(std::log10(low_))); exponent <= std::log10(high_);
           ++exponent) {
        for (const double mantissa : mantissas) {
          const double tick = mantissa * std::pow(10, exponent);
          if (tick >= low_ && tick <= high_) ticks.push_back(tick);
        }
      }
      const auto crowded = [&](double a, double b) { return std::abs((*this)(a) - (*this)(b)) < kTickRoom; };
      if (ticks.size() <= kMaxTicks && std::ranges::adjacent_find(ticks, crowded) == ticks.end()) break;
    }
    return ticks;
  }

 private:
  double from_, to_;
  double low_ = 1, high_ = 1;
};

// Text that would be wider than `room` is squeezed.
std::string label(double x, double y, const char* anchor, const std::string& text, double room = kWidth) {
  const bool fits = static_cast<double>(text.size()) * kCharacterWidth <= room;
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}"{}>{}</text>)", x, y, anchor,
                     fits ? "" : fmt::format(R"( textLength="{:.1f}" lengthAdjust="spacingAndGlyphs")", room),
                     escape_markup(text));
}

std::string rule(double x1, double y1, double x2, double y2, double opacity = 0.15) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="currentColor" opacity="{}"/>)", x1, y1,
                     x2, y2, opacity);
}

std::string hint(const Point& point) { return "<title>" + escape_markup(point.hint) + "</title>"; }

std::vector<double> coordinates(const Chart& chart, double Point::* coordinate) {
  std::vector<double> values;
  for (const Series& series : chart.series) {
    for (const Point& point : series.points) values.push_back(point.*coordinate);
  }
  return values;
}

class Drawing {
 public:
  explicit Drawing(const Chart& chart) : chart_(&chart) {
    add_legend();
    size_t longest = 0;
    for (const std::string& row : chart.rows) longest = std::max(longest, row.size());
    left_ = chart.rows.empty() ? kAxisMargin
                               : std::min(static_cast<double>(longest) * kCharacterWidth + 8, 0.55 * kWidth);
    bottom_ = top_ + (chart.rows.empty() ? kPlotHeight : kRowHeight * static_cast<double>(chart.rows.size()));
    add_x_axis();
    add_y_axis();
    for (const Series& series : chart.series) add_marks(series);
  }

  std::string svg() const {
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {} {}" role="img" aria-label="{}" )"
        R"(font-family="sans-serif" font-size="11" fill="currentColor">{}</svg>)",
        kWidth, bottom_ + kBottomMargin, escape_markup(chart_->title), body_);
  }

 private:
  const char* colour(const std::string& name) const {
    return kColours.at((std::ranges::find(names_, name) - names_.begin()) % kColours.size());
  }

  void add_legend() {
    double x = 0;
    double y = 12;
    for (const Series& series : chart_->series) {
      if (std::ranges::count(names_, series.name) != 0) continue;
      names_.push_back(series.name);
      if (series.points.empty()) continue;
      const double width = static_cast<double>(series.name.size()) * kCharacterWidth + 24;
      if (x > 0 && x + width > kWidth) {
        x = 0;
        y += kRowHeight;
      }
      body_ += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" fill="{}"/>)", x + 5, y - 4,
                           colour(series.name));
      body_ += label(x + 13, y, "start", series.name);
      x += width;
    }
    top_ = y + 10;
  }

  void add_x_axis() {
    std::vector<double> values = coordinates(*chart_, &Point::x);
    if (chart_->reference) values.push_back(*chart_->reference);
    const Axis& x = x_.emplace(values, left_, kWidth - kRightMargin);
    for (const double tick : x.ticks()) {
      body_ += rule(x(tick), top_, x(tick), bottom_) +
               label(x(tick), bottom_ + 14, "middle", fmt::format("{:g}", tick));
    }
    if (const auto& at = chart_->reference) body_ += rule(x(*at), top_, x(*at), bottom_, 1);
    body_ += label((left_ + kWidth - kRightMargin) / 2, bottom_ + 30, "middle", chart_->x_label);
  }

  void add_y_axis() {
    for (size_t i = 0; i < chart_->rows.size(); ++i) {
      const double y = y_of(static_cast<double>(i));
      body_ += rule(left_, y, kWidth - kRightMargin, y, 0.07) +
               label(left_ - 6, y + 4, "end", chart_->rows[i], left_ - 7);
    }
    if (!chart_->rows.empty()) return;
    const Axis& y = y_.emplace(coordinates(*chart_, &Point::y), bottom_, top_);
    for (const double tick : y.ticks()) {
      body_ += rule(left_, y(tick), kWidth - kRightMargin, y(tick)) +
               label(left_ - 5, y(tick) + 4, "end", fmt::format("{:g}", tick));
    }
    body_ += R"svg(<g transform="rotate(-90)">)svg" +
             label(-(top_ + bottom_) / 2, 11, "middle", chart_->y_label) + "</g>";
  }

  double y_of(double value) const { return y_ ? (*y_)(value) : top_ + (value + 0.5) * kRowHeight; }

  void add_marks(const Series& series) {
    const Axis& x = *x_;
    const char* paint = colour(series.name);
    std::string steps;
    for (const Point& point : series.points) {
      const double across = x(point.x);
      const double down = y_of(point.y);
      if (series.mark == Series::Mark::steps) {
        steps += steps.empty() ? fmt::format("M{:.1f} {:.1f}", across, down)
                               : fmt::format("H{:.1f}V{:.1f}", across, down);
      } else if (series.mark == Series::Mark::bars) {
        body_ += fmt::format(R"(<path d="M{:.1f} {:.1f}H{:.1f}" stroke="{}" stroke-width="10">{}</path>)",
                             x(*chart_->reference), down, across, paint, hint(point));
      } else {
        body_ += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5" fill="{}" opacity="0.8">{}</circle>)",
                             across, down, paint, hint(point));
      }
    }
    if (steps.empty()) return;
    body_ += fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="1.3" opacity="0.7">{}</path>)",
                         steps, paint, hint(series.points.back()));
  }

  const Chart* chart_;
  std::string body_;
  std::vector<std::string> names_;  // in the order of their colours
  double left_ = 0, top_ = 0, bottom_ = 0;
  std::optional<Axis> x_, y_;
};

}  // namespace

std::string escape_markup(const std::string& text) {
  std::string safe;
  for (const char c : text) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      safe += c;
    } else {
      safe += "&#" + std::to_string(c) + ";";
    }
  }
  return safe;
}

std::string to_svg(const Chart& chart) { return Drawing(chart).svg(); }

}  // namespace fftune::reports
