#include "tuner/workloads/workload_json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "runtime/support/failure.hpp"
#include "runtime/support/text.hpp"
#include "tuner/workloads/workload_spelling.hpp"

namespace fftune {
namespace {

using nlohmann::json;

constexpr int kMaxDepth = 16;
constexpr int kMaxTokens = 2000;

json parse_bounded(std::string_view line) {
  int tokens = 0;
  const auto count = [&](int depth, json::parse_event_t, const json&) {
    if (depth > kMaxDepth || ++tokens > kMaxTokens) {
      refuse("the JSON is past the limit of 16 levels or 2000 keys and values");
    }
    return true;
  };
  json row = json::parse(line, count, /*allow_exceptions=*/false, /*ignore_comments=*/true);
  if (!row.is_object()) refuse("not a whole JSON object; write one object a line, with no commas between");
  return row;
}

// The definition's name, such as fft3d_r2c_halfspec_f32, is all that tells the kind and the precision.
Workload from_definition(const json& row) {
  const auto definition = row.find("definition");
  if (definition == row.end() || !definition->is_string())
    refuse("\"definition\" is missing, or is not text");
  const std::string_view name = trim(definition->get_ref<const std::string&>());
  std::set<Kind> kinds;
  std::set<Precision> precisions;
  bool inplace = false;
  for (const std::string_view word : split(name, '_')) {
    if (const auto kind = find_kind(word)) kinds.insert(*kind);
    if (const auto precision = find_precision(word)) precisions.insert(*precision);
    inplace = inplace || word == "inplace";
  }
  if (kinds.size() != 1 || precisions.size() != 1) {
    refuse("the definition is " + quoted_excerpt(name) +
           "; it must name one kind and one precision, as fft3d_r2c_halfspec_f32 does");
  }
  return {.kind = *kinds.begin(), .precision = *precisions.begin(), .inplace = inplace};
}

int64_t axis_length(const std::string& axis, const json& value) {
  const double length = value.is_number() ? value.get<double>() : NAN;
  if (length != std::floor(length) || std::abs(length) > static_cast<double>(kMaxElements)) {
    refuse(axis + " is " + quoted_excerpt(value.dump()) + "; it must be a whole number from 1 to 2^40");
  }
  return static_cast<int64_t>(length);
}

}  // namespace

Workload parse_json_workload(std::string_view line) {
  const json row = parse_bounded(line);
  Workload workload = from_definition(row);
  const json::json_pointer path("/workload/axes");
  if (!row.contains(path / "nx")) refuse("\"workload\" must hold \"axes\" with at least nx");

  std::optional<int64_t> nf;
  for (const auto& [axis, value] : row.at(path).get_ref<const json::object_t&>()) {
    if (axis == "nz") {
      workload.nz = axis_length(axis, value);
    } else if (axis == "ny") {
      workload.ny = axis_length(axis, value);
    } else if (axis == "nx") {
      workload.nx = axis_length(axis, value);
    } else if (axis == "batch") {
      workload.batch = axis_length(axis, value);
    } else if (axis == "nf") {
      nf = axis_length(axis, value);
    } else {
      refuse("an axis is " + quoted_excerpt(axis) + "; the axes are nz, ny, nx, nf and batch");
    }
  }
  if (nf && *nf != checked(workload).nf()) {
    refuse("nf is " + std::to_string(*nf) + " and nx implies " + std::to_string(workload.nf()) +
           "; correct one of them");
  }
  return workload;
}

}  // namespace fftune
