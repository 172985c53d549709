#include "tuner/workloads/workload_spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/support/failure.hpp"
#include "runtime/support/text.hpp"
#include "tuner/workloads/suites.hpp"

namespace fftune {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 15> kSubstitutes{{
    {"\r\n", "\n"},
    {"\r", "\n"},
    {"\u00d7", "x"},
    {"\ufeff", ""},   // byte order mark, which joined files have in the middle
    {"\u200b", ""},   // zero-width space
    {"\u00a0", " "},  // no-break spaces
    {"\u202f", " "},
    {"\u2010", "-"},  // hyphens, dashes and the minus sign
    {"\u2011", "-"},
    {"\u2013", "-"},
    {"\u2014", "-"},
    {"\u2212", "-"},
    {"\u201c", "\""},
    {"\u201d", "\""},
    {"\x1a", ""},  // end of file on DOS
}};

bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

// Drops the spaces round separators, but not those within a number.
std::string tighten(std::string_view text, char separator) {
  std::string tight;
  for (const std::string_view field : split(text, separator)) tight.append(trim(field)).push_back(separator);
  tight.pop_back();
  return tight;
}

std::vector<std::string_view> words_of(std::string_view text) {
  return text.empty() ? std::vector<std::string_view>{} : split(text, ' ');
}

std::vector<Workload> workloads_of(const Suite& suite) {
  std::vector<Workload> workloads;
  for (const std::string_view kind : words_of(suite.kinds)) {
    for (const char* precision : {"f32", "f64"}) {
      for (const std::string_view grid : words_of(suite.grids)) {
        workloads.push_back(parse_workload(fmt::format("{}-{}-{}", kind, precision, grid)));
      }
    }
  }
  for (const std::string_view name : words_of(suite.workloads)) workloads.push_back(parse_workload(name));
  return workloads;
}

}  // namespace

std::string plain_text(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  bool quoted = false;
  char last = '\n';  // spaces aside
  while (!text.empty()) {
    const char c = text.front();
    // A mark opens only at the start of a cell or of a JSON string. Elsewhere it may mean inches.
    if (c == '"') quoted = !quoted && std::string_view("\n,;\t|\"{[:").find(last) != std::string_view::npos;
    const auto* match = c >= ' ' && is_ascii(c) ? kSubstitutes.end()
                                                : std::ranges::find_if(kSubstitutes, [&](const auto& pair) {
                                                    return text.starts_with(pair.first);
                                                  });
    if (match != kSubstitutes.end()) {
      plain += quoted && match->second == "\"" ? "'" : match->second;
      text.remove_prefix(match->first.size());
    } else {
      plain += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
      text.remove_prefix(1);
    }
    if (!plain.empty() && plain.back() != ' ') last = plain.back();
  }
  return plain;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string quoted_excerpt(std::string_view text) {
  constexpr size_t kLongest = 60;
  if (text.empty()) return "empty";
  std::string excerpt(text.substr(0, kLongest));
  std::ranges::replace_if(excerpt, [](unsigned char c) { return c < ' '; }, ' ');
  return "'" + excerpt + (text.size() > kLongest ? "...'" : "'");
}

std::optional<Kind> find_kind(std::string_view word) {
  for (const Kind kind : {Kind::r2c, Kind::c2r, Kind::c2c, Kind::ic2c}) {
    if (word == to_string(kind)) return kind;
  }
  return std::nullopt;
}

std::optional<Precision> find_precision(std::string_view word) {
  if (word == "f32" || word == "fp32" || word == "float32" || word == "float" || word == "single") {
    return Precision::f32;
  }
  if (word == "f64" || word == "fp64" || word == "float64" || word == "double") return Precision::f64;
  return std::nullopt;
}

std::optional<bool> find_inverse(std::string_view word) {
  if (word == "forward" || word == "fwd") return false;
  if (word == "inverse" || word == "inv" || word == "backward" || word == "bwd") return true;
  return std::nullopt;
}

Workload directed(Workload workload, bool inverse) {
  if (workload.is_filter()) refuse(to_string(workload) + " goes both ways; leave its direction empty");
  if (inverse && workload.kind == Kind::r2r)
    refuse(to_string(workload) + " has no direction; its inverse is the r2r of the inverse types");
  if (inverse && workload.kind == Kind::c2c) workload.kind = Kind::ic2c;
  if (workload.inverse() != inverse) {
    refuse(fmt::format("the direction is {}, which {} is not; correct one of them",
                       inverse ? "inverse" : "forward", to_string(workload.kind)));
  }
  return workload;
}

std::vector<Workload> workloads_named(std::string_view name) {
  if (const auto* suite = std::ranges::find(kSuites, name, &Suite::name); suite != kSuites.end()) {
    return workloads_of(*suite);
  }
  if (!std::ranges::all_of(name, is_ascii)) {
    refuse(quoted_excerpt(name) + " has a character that no workload name has; write it as in " +
           "r2c-f32-96x96x144, and save files as UTF-8");
  }
  std::string tight = tighten(tighten(name, '-'), 'x');
  const auto fields = split(tight, '-');
  if (!tight.empty() && fields[0].find_first_not_of("0123456789x") == std::string_view::npos) {
    return workloads_of({.kinds = "r2c c2r", .grids = tight});
  }
  if (const auto precision = fields.size() > 1 ? find_precision(fields[1]) : std::nullopt) {
    tight.replace(fields[0].size() + 1, fields[1].size(), to_string(*precision));
  }
  return {parse_workload(tight)};
}

}  // namespace fftune
