// How records map to columns. One list of fields per record serves both writing and reading.
#pragma once

#include <concepts>
#include <cstring>
#include <tuple>
#include <type_traits>

#include "plans_db/records.hpp"
#include "plans_db/storage/sqlite.hpp"
#include "runtime/support/text.hpp"

namespace fftune::rows {

using sqlite::Statement;

template <class Given, class Record>
concept Is = std::same_as<std::remove_const_t<Given>, Record>;

auto fields(Is<GpuModel> auto& gpu) {
  return std::tie(gpu.name, gpu.architecture, gpu.multiprocessors, gpu.l2_bytes);
}
auto fields(Is<Toolchain> auto& tools) {
  return std::tie(tools.source_digest, tools.compiler, tools.driver, tools.cufft);
}
auto fields(Is<Samples> auto& samples) { return std::tie(samples.calls, samples.overhead); }
auto fields(Is<Run> auto& run) {
  return std::tie(run.id, run.started, run.command, run.gpu, run.uuid, run.toolchain, run.objective,
                  run.effort, run.rehearsed, run.shared, run.limits, run.notes);
}
auto fields(Is<Trial> auto& trial) {
  return std::tie(trial.number, trial.family, trial.recipe, trial.phase, trial.outcome, trial.reason,
                  trial.error, trial.samples);
}
auto fields(Is<Result> auto& result) {
  return std::tie(result.workload, result.status, result.complete, result.family, result.recipe,
                  result.description, result.note, result.time_us, result.cufft_us, result.error,
                  result.conditions, result.source_digest, result.compiler, result.supersedes);
}
auto fields(Is<Measurement> auto& figure) {
  return std::tie(figure.workload, figure.subject, figure.protocol, figure.samples, figure.detail,
                  figure.note);
}
auto fields(Is<Accuracy> auto& figure) {
  return std::tie(figure.workload, figure.subject, figure.input, figure.round_trip, figure.l2, figure.max);
}

// Binds the next parameter, or one for each field of a record.
template <class Value>
void put(Statement& row, const Value& value) {
  if constexpr (std::integral<Value>) {
    row.bind_integer(value);
  } else if constexpr (Is<Value, double>) {
    row.bind_real(value);
  } else if constexpr (Is<Value, std::optional<double>>) {
    value ? row.bind_real(*value) : row.bind_null();
  } else if constexpr (Is<Value, std::string>) {
    row.bind_text(value);
  } else if constexpr (Is<Value, Workload>) {
    row.bind_text(to_line(value));
  } else if constexpr (std::is_enum_v<Value>) {
    row.bind_text(to_string(value));
  } else if constexpr (Is<Value, std::vector<double>>) {
    row.bind_blob({reinterpret_cast<const char*>(value.data()), value.size() * sizeof(double)});
  } else if constexpr (Is<Value, std::vector<std::string>>) {
    std::string words;
    for (const std::string& word : value) words += (words.empty() ? "" : " ") + word;
    row.bind_text(words);
  } else {
    std::apply([&](const auto&... field) { (put(row, field), ...); }, fields(value));
  }
}

template <class Enum>
Enum get_name(Statement& row, Enum last) {
  const std::string_view name = row.bytes();
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    if (to_string(static_cast<Enum>(i)) == name) return static_cast<Enum>(i);
  }
  row.database().fail_damaged("'" + std::string(name) + "' is no phase, outcome or status");
}

// Reads the next column, or one for each field of a record.
template <class Value>
void get(Statement& row, Value& value) {
  if constexpr (std::integral<Value>) {
    value = static_cast<Value>(row.integer());
  } else if constexpr (Is<Value, double>) {
    value = row.real().value_or(0);
  } else if constexpr (Is<Value, std::optional<double>>) {
    value = row.real();
  } else if constexpr (Is<Value, std::string>) {
    value = row.bytes();
  } else if constexpr (Is<Value, Workload>) {
    value = known_workload(row.bytes()).value_or(kUnknownWorkload);
  } else if constexpr (Is<Value, Phase>) {
    value = get_name(row, Phase::final);
  } else if constexpr (Is<Value, Outcome>) {
    value = get_name(row, Outcome::hang);
  } else if constexpr (Is<Value, Status>) {
    value = get_name(row, Status::tuned);
  } else if constexpr (Is<Value, std::vector<double>>) {
    const std::string_view bytes = row.bytes();
    value.resize(bytes.size() / sizeof(double));
    if (!value.empty()) std::memcpy(value.data(), bytes.data(), value.size() * sizeof(double));
  } else if constexpr (Is<Value, std::vector<std::string>>) {
    value.clear();
    for (const std::string_view word : split(row.bytes(), ' ')) {
      if (!word.empty()) value.emplace_back(word);
    }
  } else {
    std::apply([&](auto&... field) { (rows::get(row, field), ...); }, fields(value));
    if constexpr (Is<Value, Run>) value.hot = value.notes.starts_with(kHotNote);
  }
}

// Runs a statement that returns nothing.
void write(Statement& statement, const auto&... values) {
  (put(statement, values), ...);
  statement.step();
}

Statement query(const sqlite::Database& database, const std::string& sql, const auto&... parameters) {
  Statement statement(database, sql);
  (put(statement, parameters), ...);
  return statement;
}

}  // namespace fftune::rows
