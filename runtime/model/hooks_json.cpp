// Hooks as lists, logs, tables and databases hold them.
#include <nlohmann/json.hpp>

#include "runtime/model/hooks.hpp"
#include "runtime/support/digest.hpp"
#include "runtime/support/failure.hpp"

namespace fftune {
namespace {

using nlohmann::json;

constexpr std::array<std::string_view, 7> kTypeNames{"f32", "f64", "c64", "c128", "f16", "bf16", "bool"};
constexpr size_t kMaxJsonBytes = size_t{512} << 10;  // for hooks whose every character is escaped
constexpr int kMaxJsonDepth = 4;
constexpr int kMaxJsonTokens = 2000;
constexpr size_t kCodeDigestLength = 16;

void require_only_keys(const json& object, std::initializer_list<std::string_view> known) {
  for (const auto& [key, value] : object.get_ref<const json::object_t&>()) {
    if (std::ranges::count(known, key) == 0)
      refuse("a workload's JSON has the unknown key '" + key.substr(0, 64) + "'");
  }
}

Declared parse_declared(const json& stored) {
  require_only_keys(stored, {"name", "type", "on_host", "components", "strides"});
  Declared operand{.name = stored.at("name"),
                   .on_host = stored.value("on_host", false),
                   .components = stored.value("components", 0)};
  operand.set_type(std::ranges::find(kTypeNames, stored.at("type").get<std::string>()) - kTypeNames.begin());
  if (const auto strides = stored.find("strides"); strides != stored.end()) {
    if (strides->size() != Extents5{}.size() || !std::ranges::all_of(*strides, &json::is_number_integer))
      refuse("the strides of " + operand.name + " must be five whole numbers: batch, field, z, y and x");
    operand.strides = strides->get<Extents5>();
  }
  return operand;
}

}  // namespace

UserCode::UserCode(Hooks hooks) {
  json stored{{"operands", json::array()}};
  for (const Moment moment : kMoments) {
    if (!hooks.at(moment).empty()) stored[to_string(moment)] = hooks.at(moment);
  }
  for (const Declared& operand : hooks.operands) {
    json& one = stored["operands"].emplace_back();
    one = {{"name", operand.name}, {"type", kTypeNames.at(operand.type())}};
    if (operand.on_host) one["on_host"] = true;
    if (operand.components > 0) one["components"] = operand.components;
    if (operand.strides) one["strides"] = *operand.strides;
  }
  try {
    shared_ = std::make_shared<const Shared>(Shared{std::move(hooks), stored.dump(-1, ' ', true)});
  } catch (const json::type_error&) {
    refuse("the hooks' code is not UTF-8");
  }
}

std::string UserCode::digest() const { return fftune::digest(text()).substr(0, kCodeDigestLength); }

HookedName parse_hooks(std::string_view text) try {
  int tokens = 0;
  const auto bounded = [&](int depth, json::parse_event_t /*event*/, const json& /*parsed*/) {
    if (text.size() > kMaxJsonBytes || depth > kMaxJsonDepth || ++tokens > kMaxJsonTokens)
      refuse("a workload's JSON is past the limit of 512 KiB, 4 levels or 2000 keys and values");
    return true;
  };
  const json stored = json::parse(text, bounded);
  require_only_keys(stored, {"workload", "before", "middle", "after", "operands"});
  HookedName parsed{stored.at("workload")};
  for (const Moment moment : kMoments)
    parsed.hooks.code[static_cast<size_t>(moment)] = stored.value(to_string(moment), "");
  for (const json& operand : stored.value("operands", json::array()))
    parsed.hooks.operands.push_back(parse_declared(operand));
  return parsed;
} catch (const json::exception& error) {
  refuse(std::string("a workload's JSON must be one object with its name, hooks and operands: ") +
         error.what());
}

}  // namespace fftune
