#include "reports/document/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace fftune::reports {
namespace {

using Mark = Series::Mark;

void plot(Chart& chart, const std::string& name, const Point& point) {
  if (!std::isfinite(point.x) || point.x <= 0) return;  // a logarithmic axis has no place for it
  auto series = std::ranges::find(chart.series, name, &Series::name);
  if (series == chart.series.end()) series = chart.series.insert(series, {name});
  series->points.push_back(point);
}

double add_row(Chart& chart, const std::string& label) {
  chart.rows.push_back(label);
  return static_cast<double>(chart.rows.size() - 1);
}

Chart speedups(const GpuSummary& summary) {
  Chart chart{.title = "Speedup over cuFFT",
              .x_label = "speedup, warm",
              .reference = 1,
              .series = {{"faster", Mark::bars}, {"slower", Mark::bars}, {"level", Mark::dots}}};
  for (const Row& row : summary.rows) {
    const Figure speedup = row.speedup();
    const double y = add_row(chart, to_string(row.workload) + (speedup ? "" : " (no figure)"));
    if (!speedup) continue;
    const char* gain = row.faster() ? "faster" : "level";
    plot(chart, row.slower() ? "slower" : gain, {speedup->value, y, fmt::format("{:.2f}x", speedup->value)});
  }
  return chart;
}

Chart copies(const GpuSummary& summary) {
  Chart chart{.title = "Time in plain copies of the grid", .x_label = "copies, warm", .reference = 1};
  for (const Row& row : summary.rows) {
    const double y = add_row(chart, to_string(row.workload));
    for (const auto& [subject, name] : {std::pair{"plan", "fftune"}, std::pair{"cufft", "cuFFT"}}) {
      if (const Figure time = ratio(row.times.of(subject), row.times.of("copy"))) {
        plot(chart, name, {time->value, y, fmt::format("{}: {:.2f} copies", name, time->value)});
      }
    }
  }
  return chart;
}

Chart sizes(const GpuSummary& summary) {
  Chart chart{.title = "Time against size", .x_label = "input, MiB", .y_label = "microseconds, warm"};
  for (const Row& row : summary.rows) {
    const double mebibytes = static_cast<double>(row.workload.bytes(row.workload.input())) / (1 << 20);
    for (const auto& [subject, name] : {std::pair{"plan", "fftune"}, std::pair{"cufft", "cuFFT"},
                                        std::pair{"copy", "one copy, the floor"}}) {
      if (const Figure time = row.times.of(subject)) {
        plot(chart, name,
             {mebibytes, time->value,
              fmt::format("{}, {}: {:.2f} us", to_string(row.workload), name, time->value)});
      }
    }
  }
  return chart;
}

Chart families(const GpuSummary& summary) {
  Chart chart{.title = "Each family's best, while tuning",
              .x_label = "time over the fastest family's",
              .reference = 1};
  for (const Row& row : summary.rows) {
    if (!row.search || row.search->family_us.empty()) continue;
    const auto& times = row.search->family_us;
    const double best =
        std::ranges::min_element(times, {}, [](const auto& entry) { return entry.second; })->second;
    const double y = add_row(chart, to_string(row.workload));
    for (const auto& [family, time] : times)
      plot(chart, family, {time / best, y, fmt::format("{}: {:.2f} us", family, time)});
  }
  return chart;
}

Chart progress(const GpuSummary& summary) {
  Chart chart{
      .title = "Best time against trials spent", .x_label = "trials", .y_label = "time over the last best"};
  for (const Row& row : summary.rows) {
    if (!row.search || row.search->progress.empty()) continue;
    const Search& search = *row.search;
    Series curve{to_string(row.workload.kind) + " " + to_string(row.workload.precision), Mark::steps};
    for (const auto& [trials, time] : search.progress) {
      curve.points.push_back({static_cast<double>(trials), time / search.progress.back().second});
    }
    curve.points.push_back({static_cast<double>(search.trials), 1, to_string(row.workload)});
    chart.series.push_back(curve);
  }
  return chart;
}

// In units of rounding, so that both precisions fit one axis.
Chart errors(const GpuSummary& summary) {
  Chart chart{.title = "Error beside cuFFT's", .x_label = "L2 error, in units of roundoff"};
  for (const auto& [workload, figures] : summary.accuracy) {
    const double roundoff = workload.precision == Precision::f32 ? 0x1p-24 : 0x1p-53;
    const double y = add_row(chart, to_string(workload));
    for (const auto& [subject, name] : {std::pair{"plan", "fftune"}, std::pair{"cufft", "cuFFT"}}) {
      if (const auto error = noise_error(figures, subject)) {
        plot(chart, name, {*error / roundoff, y, fmt::format("{}: {:.1e}", name, *error)});
      }
    }
  }
  return chart;
}

Charts without_empty(Charts charts) {
  std::erase_if(charts, [](const Chart& chart) {
    return std::ranges::all_of(chart.series, [](const Series& series) { return series.points.empty(); });
  });
  return charts;
}

}  // namespace

Charts speed_charts(const GpuSummary& summary) { return without_empty({speedups(summary), copies(summary)}); }
Charts size_charts(const GpuSummary& summary) { return without_empty({sizes(summary)}); }
Charts tuning_charts(const GpuSummary& summary) {
  return without_empty({families(summary), progress(summary)});
}
Charts accuracy_charts(const GpuSummary& summary) { return without_empty({errors(summary)}); }

}  // namespace fftune::reports
