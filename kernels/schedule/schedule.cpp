#include "kernels/schedule/schedule.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <span>

#include "runtime/support/failure.hpp"
#include "runtime/support/text.hpp"

namespace fftune {
namespace {

constexpr std::array<std::string_view, 4> kLoadHints{"cached", "streaming", "prefetching", "wide"};
constexpr std::array<std::string_view, 2> kStoreHints{"cached", "streaming"};
constexpr std::array<std::string_view, 3> kTriggers{"end", "start", "last"};
constexpr std::string_view kLeftOut = "-";
constexpr std::string_view kCopy = "copy";

// The one list of the knobs beside stages and tile, for printing and for parsing.
template <class Visitor>
void for_each_knob(const Visitor& visit) {
  const std::span<const std::string_view> none;
  visit("threads", &Schedule::threads, none);
  visit("blocks", &Schedule::blocks, none);
  visit("load", &Schedule::load, kLoadHints);
  visit("store", &Schedule::store, kStoreHints);
  visit("bulk", &Schedule::bulk, none);
  visit("early", &Schedule::early, none);
  visit("primed", &Schedule::primed, none);
  visit("preload", &Schedule::preload, none);
  visit("ahead", &Schedule::ahead, none);
  visit("reverse", &Schedule::reverse, none);
  visit("packed", &Schedule::packed, none);
  visit("trigger", &Schedule::trigger, kTriggers);
  visit("carveout", &Schedule::carveout, none);
  visit("chunk", &Schedule::chunk, none);
  visit("overlap", &Schedule::overlap, none);
}

int parse_number(std::string_view text) {
  const auto value = parse_integer(text);
  if (!value || *value < 0 || *value > kMaxKnob)
    refuse(fmt::format("'{}' in a recipe is no valid number", text));
  return static_cast<int>(*value);
}

std::vector<Radix> parse_stage(std::string_view text) {
  std::vector<Radix> stage;
  while (!text.empty() && text != kCopy) {
    const size_t end = std::min(text.find_first_not_of("0123456789:", 1), text.size());
    const auto numbers = split(text.substr(1, end - 1), ':');
    Radix& radix = stage.emplace_back(Radix{text[0], parse_number(numbers[0])});
    std::transform(numbers.begin() + 1, numbers.end(), std::back_inserter(radix.convolution), parse_number);
    text.remove_prefix(end);
  }
  return stage;
}

void parse_knob(Schedule& schedule, std::string_view word) {
  const auto parts = split(word, '=');
  bool known = parts[0] == "tile";
  if (known) {
    for (const std::string_view size : split(parts.back(), 'x')) schedule.tile.push_back(parse_number(size));
  }
  for_each_knob(
      [&]<class T>(std::string_view key, T Schedule::* knob, std::span<const std::string_view> names) {
        if (key != parts[0]) return;
        const auto name = std::ranges::find(names, parts.back());
        known = names.empty() || name != names.end();
        if constexpr (std::is_enum_v<T>) {
          schedule.*knob = static_cast<T>(name - names.begin());
        } else {
          schedule.*knob = std::is_same_v<T, bool> ? 1 : parse_number(parts.back());
        }
      });
  if (!known) refuse(fmt::format("'{}' in a recipe is no known setting", word));
}

}  // namespace

Schedule with_changes(Schedule schedule, const Schedule& base, const Schedule& changed) {
  for_each_knob([&](std::string_view /*key*/, auto knob, std::span<const std::string_view> /*names*/) {
    if (changed.*knob != base.*knob) schedule.*knob = changed.*knob;
  });
  return schedule;
}

std::string to_string(const std::vector<Radix>& stage) {
  std::string text(stage.empty() ? kCopy : "");
  for (const auto& [axis, length, convolution] : stage) {
    text += fmt::format("{}{}", axis, length);
    for (const int radix : convolution) text += fmt::format(":{}", radix);
  }
  return text;
}

std::string to_string(const Schedule& schedule) {
  if (schedule.stages.empty()) return std::string(kLeftOut);
  std::vector<std::string> stages;
  for (const auto& stage : schedule.stages) stages.push_back(to_string(stage));
  std::string text = fmt::format("{} tile={}", fmt::join(stages, ","), fmt::join(schedule.tile, "x"));
  const Schedule defaults;
  for_each_knob(
      [&]<class T>(std::string_view key, T Schedule::* knob, std::span<const std::string_view> names) {
        if (schedule.*knob == defaults.*knob) return;
        const auto value = static_cast<int>(schedule.*knob);
        text += fmt::format(" {}", key);
        if (std::is_same_v<T, bool>) return;
        text += names.empty() ? fmt::format("={}", value) : fmt::format("={}", names[value]);
      });
  return text;
}

Schedule parse_schedule(std::string_view text) {
  Schedule schedule;
  for (const std::string_view word : split(text, ' ')) {
    if (word.empty() || word == kLeftOut) continue;
    if (schedule.stages.empty()) {
      for (const std::string_view stage : split(word, ',')) schedule.stages.push_back(parse_stage(stage));
    } else {
      parse_knob(schedule, word);
    }
  }
  return schedule;
}

}  // namespace fftune
