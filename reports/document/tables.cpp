#include "reports/document/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

namespace fftune::reports {
namespace {

using Holds = Sheet::Holds;

constexpr const char* kNone = "-";

std::string microseconds(double time) { return time > 0 ? fmt::format("{:.2f}", time) : kNone; }
std::string microseconds(const Figure& time) { return time ? microseconds(time->value) : kNone; }
std::string factor(const Figure& ratio) { return ratio ? fmt::format("{:.2f}x", ratio->value) : kNone; }
std::string scientific(std::optional<double> error) { return error ? fmt::format("{:.1e}", *error) : kNone; }

std::string baseline_name(const Mean& mean) {
  if (mean.baseline == "cufft") return mean.group == "all" ? "cuFFT" : "cuFFT, " + mean.group;
  if (mean.baseline == "cufft_bare") return "cuFFT, bare c2r";
  if (mean.baseline == "cufft_jit") return "cuFFT, patient JIT";
  if (mean.baseline == "fallback") return "cuFFT fallback";
  return (mean.baseline == "vkfft" ? "VkFFT" : "PyTorch") + (mean.version.empty() ? "" : " " + mean.version);
}

std::string status_in_words(const Row& row) {
  std::string text = row.status;
  for (const std::string& warning : row.warnings) text += ", " + warning;
  return text;
}

std::string plan_in_words(const Row& row) {
  const std::string& plan = row.description.empty() ? row.recipe : row.description;
  std::string text = plan + (plan.empty() || row.note.empty() ? "" : "; ") + row.note;
  for (const Moment moment : kMoments) {
    if (row.workload.code.has(moment))
      text += fmt::format(" Hook {}: {}", to_string(moment), row.workload.code->at(moment));
  }
  return text;
}

}  // namespace

Sheet means_table(const GpuSummary& summary) {
  Sheet table{{{"against", Holds::names},
               {"protocol", Holds::names},
               {"speedup"},
               {"95% interval"},
               {"workloads", Holds::names}}};
  for (const Mean& mean : summary.means) {
    const std::string count = mean.measured == mean.count
                                  ? std::to_string(mean.count)
                                  : fmt::format("{} ({} measured)", mean.count, mean.measured);
    table.lines.push_back({{baseline_name(mean), mean.protocol, factor(mean.speedup),
                            fmt::format("{:.3f} to {:.3f}", mean.speedup.low(), mean.speedup.high()), count},
                           mean.speedup.value < kRoundsToOne});
  }
  return table;
}

Sheet workload_table(const GpuSummary& summary) {
  Sheet table{{{"workload", Holds::names}}};
  if (summary.bench) {
    table.columns.insert(table.columns.end(),
                         {{"speedup"}, {"fftune"}, {"cuFFT"}, {"chained"}, {"bare c2r"}, {"copies"}});
  }
  table.columns.insert(table.columns.end(), {{"error"}, {"status", Holds::names}, {"plan", Holds::prose}});
  for (const Row& row : summary.rows) {
    const Times& times = row.times;
    std::vector<std::string> cells{to_string(row.workload)};
    if (summary.bench) {
      cells.insert(cells.end(),
                   {factor(row.speedup()), microseconds(times.of("plan")), microseconds(times.of("cufft")),
                    factor(times.speedup(row.workload, "cufft", "chained")),
                    factor(ratio(times.of("cufft_bare"), times.of("plan"))),
                    factor(ratio(times.of("plan"), times.of("copy")))});
    }
    cells.insert(cells.end(), {scientific(row.error), status_in_words(row), plan_in_words(row)});
    table.lines.push_back({cells, row.stands_out()});
  }
  return table;
}

Sheet family_table(const GpuSummary& summary) {
  std::set<std::string> families;
  for (const Row& row : summary.rows) {
    if (!row.search) continue;
    for (const auto& [family, time] : row.search->family_us) families.insert(family);
  }
  families.erase("cufft");  // it has a column of its own
  Sheet table{{{"workload", Holds::names}, {"objective", Holds::names}, {"trials"}, {"winner"}, {"cuFFT"}}};
  for (const std::string& family : families) table.columns.push_back({family});
  for (const Row& row : summary.rows) {
    if (!row.search) continue;
    const Search& search = *row.search;
    std::vector<std::string> cells{to_string(row.workload), search.objective, std::to_string(search.trials),
                                   microseconds(search.time_us), microseconds(search.cufft_us)};
    for (const std::string& family : families) {
      cells.push_back(search.family_us.contains(family) ? microseconds(search.family_us.at(family)) : kNone);
    }
    table.lines.push_back({cells});
  }
  return table;
}

Sheet accuracy_table(const GpuSummary& summary) {
  Sheet table{{{"workload", Holds::names},
               {"fftune"},
               {"cuFFT"},
               {"ratio"},
               {"fftune, round trip"},
               {"cuFFT, round trip"}}};
  for (const auto& [workload, figures] : summary.accuracy) {
    const auto ours = noise_error(figures, "plan");
    const auto theirs = noise_error(figures, "cufft");
    table.lines.push_back({{to_string(workload), scientific(ours), scientific(theirs),
                            ours && theirs > 0 ? fmt::format("{:.2f}", *ours / *theirs) : kNone,
                            scientific(noise_error(figures, "plan", /*round_trip=*/true)),
                            scientific(noise_error(figures, "cufft", /*round_trip=*/true))}});
  }
  return table;
}

Sheet input_table(const GpuSummary& summary) {
  // Ours and cuFFT's L2 errors, then their maximum errors.
  std::map<std::tuple<Precision, std::string, bool>, std::array<std::optional<double>, 4>> worst;
  for (const auto& [workload, figures] : summary.accuracy) {
    for (const Accuracy& figure : figures) {
      auto& errors = worst[{workload.precision, figure.input, figure.round_trip}];
      const size_t side = figure.subject == "plan" ? 0 : 1;
      errors[side] = std::max(errors[side].value_or(0), figure.l2);
      errors[2 + side] = std::max(errors[2 + side].value_or(0), figure.max);
    }
  }
  Sheet table{{{"input", Holds::names}, {"fftune L2"}, {"cuFFT L2"}, {"fftune max"}, {"cuFFT max"}}};
  for (const auto& [key, errors] : worst) {
    const auto& [precision, input, round_trip] = key;
    std::vector<std::string> cells{to_string(precision) + " " + input + (round_trip ? ", round trip" : "")};
    for (const auto& error : errors) cells.push_back(scientific(error));
    table.lines.push_back({cells});
  }
  return table;
}

Sheet comparison_table(const Comparison& comparison) {
  Sheet table{{{"workload", Holds::names},
               {"change"},
               {"verdict", Holds::names},
               {"speedup"},
               {"other speedup"},
               {"us"},
               {"other us"}}};
  for (const Difference& row : comparison.differences) {
    const Figure change = row.change();
    table.lines.push_back({{row.name, change ? fmt::format("{:+.1f}%", 100 * (change->value - 1)) : kNone,
                            to_string(row.verdict()), factor(row.speedup), factor(row.other_speedup),
                            microseconds(row.time), microseconds(row.other_time)},
                           row.is_regression()});
  }
  return table;
}

}  // namespace fftune::reports
