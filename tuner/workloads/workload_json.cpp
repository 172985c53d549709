#include "tuner/workloads/workload_json.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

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

struct Definition {
  Workload workload;
  std::optional<int> rank;
};

// The definition's name, such as fft3d_r2c_halfspec_f32, is all that tells the kind and the precision.
Definition read_definition(const json& row, Notes& notes) {
  const auto definition = row.find("definition");
  if (definition == row.end() || !definition->is_string())
    refuse("\"definition\" is missing, or is not text");
  const std::string_view name = trim(definition->get_ref<const std::string&>());
  std::set<Kind> kinds;
  std::set<Precision> precisions;
  std::set<bool> directions;
  Definition result;
  for (std::string_view word : split(name, '_')) {
    if (word.ends_with("1d") || word.ends_with("2d") || word.ends_with("3d")) {
      result.rank = word[word.size() - 2] - '0';
      word.remove_suffix(2);
    }
    if (const auto kind = find_kind(word)) {
      kinds.insert(*kind);
    } else if (const auto precision = find_precision(word)) {
      precisions.insert(*precision);
    } else if (word == "ifft" || word == "irfft" || find_inverse(word)) {
      directions.insert(find_inverse(word).value_or(true));
    } else if (word == "inplace") {
      result.workload.inplace = true;
    } else if (!word.empty() && word != "fft" && word != "rfft" && word != "halfspec") {
      notes.add("ignored " + quoted_excerpt(word) + " in the definition");
    }
  }
  if (kinds.size() != 1 || precisions.size() != 1) {
    refuse("the definition is " + quoted_excerpt(name) +
           "; it must name one kind and one precision, as fft3d_r2c_halfspec_f32 does");
  }
  result.workload.kind = *kinds.begin();
  result.workload.precision = *precisions.begin();
  for (const bool inverse : directions) result.workload = directed(result.workload, inverse);
  return result;
}

void check_rank(int rank, const json& axes, const Workload& workload) {
  const auto complain = [&](const std::string& cause) {
    refuse("the definition is " + std::to_string(rank) + "D and " + cause + "; correct one of them");
  };
  if (rank >= 2 && !axes.contains("ny")) complain("the axes lack ny");
  if (rank == 3 && !axes.contains("nz")) complain("the axes lack nz");
  if (std::ssize(workload.shape()) > rank) complain("the axes make " + to_string(workload));
}

void note_other_keys(const json& object, const std::vector<std::string_view>& known, Notes& notes) {
  for (const auto& [key, value] : object.get_ref<const json::object_t&>()) {
    if (std::ranges::count(known, key) == 0) notes.add("ignored the key " + quoted_excerpt(key));
  }
}

int64_t axis_length(const std::string& axis, const json& value) {
  const double length = value.is_number() ? value.get<double>() : NAN;
  if (length != std::floor(length) || std::abs(length) > static_cast<double>(kMaxElements)) {
    refuse(axis + " is " + quoted_excerpt(value.dump()) + "; it must be a whole number from 1 to 2^40");
  }
  return static_cast<int64_t>(length);
}

}  // namespace

Workload parse_json_workload(std::string_view line, Notes& notes) {
  const json row = parse_bounded(line);
  auto [workload, rank] = read_definition(row, notes);
  const json::json_pointer path("/workload/axes");
  if (!row.contains(path / "nx")) refuse("\"workload\" must hold \"axes\" with at least nx");
  note_other_keys(row, {"definition", "workload", "solution", "evaluation"}, notes);
  note_other_keys(row.at("workload"), {"axes", "uuid", "inputs"}, notes);

  int64_t nf = 0;
  const std::map<std::string, int64_t*> lengths{{"nz", &workload.nz},
                                                {"ny", &workload.ny},
                                                {"nx", &workload.nx},
                                                {"nf", &nf},
                                                {"batch", &workload.batch}};
  for (const auto& [axis, value] : row.at(path).get_ref<const json::object_t&>()) {
    if (!lengths.contains(axis))
      refuse("an axis is " + quoted_excerpt(axis) + "; the axes are nz, ny, nx, nf and batch");
    *lengths.at(axis) = axis_length(axis, value);
  }
  if (rank) check_rank(*rank, row.at(path), workload);
  if (row.contains(path / "nf") && nf != checked(workload).nf()) {
    refuse("nf is " + std::to_string(nf) + " and nx implies " + std::to_string(workload.nf()) +
           "; correct one of them");
  }
  return workload;
}

}  // namespace fftune
