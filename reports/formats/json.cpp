#include <nlohmann/json.hpp>

#include "reports/formats/formats.hpp"

namespace fftune::reports {
namespace {

using nlohmann::json;

constexpr int kReportVersion = 1;

json encode(const Figure& figure) {
  if (!figure) return nullptr;
  return {{"value", figure->value}, {"low", figure->low()}, {"high", figure->high()}};
}

json encode(const Mean& mean) {
  return {{"baseline", mean.baseline},
          {"baseline_version", mean.version},
          {"protocol", mean.protocol},
          {"group", mean.group},
          {"speedup", encode(mean.speedup)},
          {"count", mean.count},
          {"measured_speedup", encode(mean.measured_speedup)},
          {"measured", mean.measured}};
}

json encode(const Search& search) {
  return {{"objective", search.objective}, {"time_us", search.time_us},     {"cufft_us", search.cufft_us},
          {"trials", search.trials},       {"family_us", search.family_us}, {"progress", search.progress}};
}

json encode(const Row& row) {
  json times = json::object();
  for (const auto& [key, time] : row.times.us) times[key.second][key.first] = encode(time);
  return {{"workload", to_string(row.workload)},
          {"status", row.status},
          {"warnings", row.warnings},
          {"family", row.family},
          {"recipe", row.recipe},
          {"description", row.description},
          {"note", row.note},
          {"error", row.error ? json(*row.error) : json()},
          {"speedup", encode(row.speedup())},
          {"times_us", times},
          {"tuning", row.search ? encode(*row.search) : json()}};
}

json encode(const Accuracy& figure) {
  return {{"workload", to_string(figure.workload)}, {"subject", figure.subject}, {"input", figure.input},
          {"round_trip", figure.round_trip},        {"l2", figure.l2},           {"max", figure.max}};
}

json encode(const Difference& row) {
  return {{"workload", row.name},
          {"time_us", encode(row.time)},
          {"other_time_us", encode(row.other_time)},
          {"speedup", encode(row.speedup)},
          {"other_speedup", encode(row.other_speedup)},
          {"change", encode(row.change())},
          {"verdict", to_string(row.verdict())}};
}

json encode_all(const auto& items) {
  json list = json::array();
  for (const auto& item : items) list.push_back(encode(item));
  return list;
}

json encode_gpu(const GpuSummary& summary) {
  json bench;
  if (const auto& run = summary.bench) {
    bench = {{"id", run->id},
             {"started", run->started},
             {"uuid", run->uuid},
             {"marks", marks(*run)},
             {"notes", run->notes}};
  }
  std::vector<Accuracy> accuracy;
  for (const auto& [workload, figures] : summary.accuracy)
    accuracy.insert(accuracy.end(), figures.begin(), figures.end());
  return {{"gpu", summary.gpu},
          {"bench", bench},
          {"cufft", summary.toolchain.cufft},
          {"old_cufft", summary.has_old_cufft()},
          {"driver", summary.toolchain.driver},
          {"compiler", summary.toolchain.compiler},
          {"headline", summary.bench ? encode(summary.means.front()) : json()},
          {"means", encode_all(summary.means)},
          {"workloads", encode_all(summary.rows)},
          {"accuracy", encode_all(accuracy)}};
}

}  // namespace

std::string to_json(const Findings& findings) {
  json report{{"version", kReportVersion}, {"gpus", json::array()}, {"comparisons", json::array()}};
  for (const GpuSummary& summary : findings.gpus) report["gpus"].push_back(encode_gpu(summary));
  for (const Comparison& comparison : findings.comparisons.value_or(std::vector<Comparison>{})) {
    report["comparisons"].push_back({{"gpu", comparison.gpu},
                                     {"other_gpu", comparison.other_gpu},
                                     {"regressed", comparison.regressed()},
                                     {"differences", encode_all(comparison.differences)}});
  }
  return report.dump(2, ' ', false, json::error_handler_t::replace) + "\n";
}

}  // namespace fftune::reports
