#include "runtime/table/program_codec.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "runtime/support/digest.hpp"

namespace fftune {
namespace {

using nlohmann::json;

constexpr int64_t kMaxItemBytes = kMaxElements * 64;
constexpr size_t kMaxListLength = 64;

// What a runtime must know to run a program. The first release knows only the first.
struct Feature {
  std::string_view name;
  bool (*used_by)(const Step& step);
};

bool names_operands(const Step& step) {
  return std::ranges::any_of(step.arguments, [](const Argument& one) { return one.role >= Role::operand; });
}

constexpr std::array kFeatures{
    Feature{"launch", [](const Step&) { return true; }},
    Feature{"chunks", [](const Step& step) { return step.chunks.items > 0; }},
    Feature{"clusters", [](const Step& step) { return step.cluster > 1; }},
    Feature{"factors",
            [](const Step& step) {
              return std::ranges::count(step.arguments, Role::factors, &Argument::role) > 0;
            }},
    Feature{"operands", names_operands},
    Feature{"overlap", [](const Step& step) { return step.chunks.overlap; }},
};

const json::array_t& list_field(const json& object, const char* key, size_t longest) {
  const auto& list = object.at(key).get_ref<const json::array_t&>();
  if (list.empty() || list.size() > longest) {
    throw std::runtime_error(std::string(key) + " must hold from 1 to " + std::to_string(longest) + " items");
  }
  return list;
}

int alignment_field(const json& object, const char* key) {
  const auto alignment = static_cast<unsigned>(bounded_field(object, key, 1, kWorkspaceAlignment));
  if (!std::has_single_bit(alignment)) throw std::runtime_error(std::string(key) + " is no power of two");
  return static_cast<int>(alignment);
}

json encode_step(const Step& step, const BlobWriter& write) {
  json arguments = json::array();
  for (const auto& [role, value] : step.arguments) arguments.push_back({{"role", role}, {"value", value}});
  json stored{{"code", write(step.code)},
              {"entry", step.entry},
              {"constants", write(step.constants)},
              {"lines_per_item", step.grid.lines_per_item},
              {"lines_per_group", step.grid.lines_per_group},
              {"blocks_per_group", step.grid.blocks_per_group},
              {"threads", step.threads},
              {"shared_bytes", step.shared_bytes},
              {"carveout", step.carveout},
              {"dependent", step.dependent},
              {"arguments", arguments}};
  if (step.chunks.items > 0) stored["chunks"] = {{"items", step.chunks.items}, {"depth", step.chunks.depth}};
  if (step.chunks.overlap) stored["chunks"]["overlap"] = true;
  if (step.cluster > 1) stored["cluster"] = step.cluster;
  return stored;
}

// An argument must not lead the runtime past what the caller gave.
void require_declared(const Argument& argument, const Workload& workload) {
  if (argument.role < Role::operand) return;
  const bool scalar = argument.role == Role::scalar;
  const size_t number = scalar ? argument.value / 2 : argument.value;
  const Declared* operand =
      workload.code && number < workload.code->operands.size() ? &workload.code->operands[number] : nullptr;
  if (!operand || operand->on_host != scalar || (scalar && argument.value % 2 >= operand->width))
    throw std::runtime_error("an argument is none of the hooks' operands");
}

Step decode_step(const json& stored, const Workload& workload, const BlobReader& read) {
  Step step{.code = read(stored.at("code")),
            .entry = stored.at("entry"),
            .constants = read(stored.at("constants")),
            .grid = {bounded_field(stored, "lines_per_item", 1, kMaxElements),
                     bounded_field(stored, "lines_per_group", 1, kMaxElements),
                     bounded_field(stored, "blocks_per_group", 1, kMaxElements)},
            .threads = static_cast<int>(bounded_field(stored, "threads", 1, 1024)),
            .shared_bytes = static_cast<int>(bounded_field(stored, "shared_bytes", 0, 1 << 24)),
            .carveout = static_cast<int>(bounded_field(stored, "carveout", -1, 100)),
            .dependent = stored.at("dependent")};
  if (const auto chunks = stored.find("chunks"); chunks != stored.end()) {
    step.chunks = {bounded_field(*chunks, "items", 1, kMaxElements),
                   bounded_field(*chunks, "depth", 1, kMaxListLength), chunks->value("overlap", false)};
  }
  if (stored.contains("cluster")) step.cluster = static_cast<int>(bounded_field(stored, "cluster", 1, 1024));
  for (const json& argument : list_field(stored, "arguments", kMaxArguments)) {
    step.arguments.push_back(
        {static_cast<Role>(bounded_field(argument, "role", 0, static_cast<int>(kLastRole))),
         bounded_field(argument, "value", 0, kMaxItemBytes)});
    require_declared(step.arguments.back(), workload);
  }
  return step;
}

}  // namespace

int64_t bounded_field(const json& object, const char* key, int64_t low, int64_t high) {
  const json& field = object.at(key);
  if (!field.is_number_integer() || field.get<int64_t>() < low || field.get<int64_t>() > high) {
    throw std::runtime_error(std::string(key) + " must be an integer from " + std::to_string(low) + " to " +
                             std::to_string(high));
  }
  return field;
}

std::vector<std::string_view> features_of(const Program& program) {
  std::vector<std::string_view> used;
  for (const Feature& feature : kFeatures) {
    const auto uses = [&](const Variant& variant) {
      return std::ranges::any_of(variant.steps, feature.used_by);
    };
    if (std::ranges::any_of(program.variants, uses)) used.push_back(feature.name);
  }
  return used;
}

json encode_program(const Program& program, const BlobWriter& write) {
  json variants = json::array();
  for (const Variant& variant : program.variants) {
    json steps = json::array();
    for (const Step& step : variant.steps) steps.push_back(encode_step(step, write));
    int read = variant.alignments[kInput];
    if (variant.alignments.size() > kFactors) read = std::max(read, variant.alignments[kFactors]);
    variants.push_back(
        {{"input_alignment", read}, {"output_alignment", variant.alignments[kOutput]}, {"steps", steps}});
    if (variant.alignments.size() > kFirstDeclared) variants.back()["alignments"] = variant.alignments;
  }
  return {{"features", features_of(program)},
          {"workspace_per_item", program.workspace_per_item},
          {"variants", variants}};
}

std::string digest_of(const Program& program) {
  return digest(encode_program(program, [](const Blob& blob) { return digest(*blob); }).dump());
}

Program decode_program(const json& stored, const Workload& workload, const BlobReader& read) {
  Program program{.workspace_per_item = bounded_field(stored, "workspace_per_item", 0, kMaxItemBytes)};
  for (const json& item : list_field(stored, "variants", kMaxListLength)) {
    Variant variant{{alignment_field(item, "input_alignment"), alignment_field(item, "output_alignment")}};
    if (item.contains("alignments")) {
      variant.alignments.clear();
      for (const json& alignment : list_field(item, "alignments", kMaxOperands))
        variant.alignments.push_back(alignment_field({{"alignments", alignment}}, "alignments"));
      variant.alignments.resize(std::max(variant.alignments.size(), kFirstDeclared), 1);
    } else if (workload.middle() == Middle::product) {
      const int factor = (workload.real_factors ? 1 : 2) * scalar_bytes(workload.precision);
      variant.alignments.push_back(std::min(variant.alignments[kInput], factor));
    }
    for (const json& step : list_field(item, "steps", kMaxListLength)) {
      variant.steps.push_back(decode_step(step, workload, read));
    }
    program.variants.push_back(std::move(variant));
  }
  return program;
}

std::string unknown_in_program(const json& stored) {
  for (const std::string& name : stored.at("features").get<std::vector<std::string>>()) {
    if (std::ranges::count(kFeatures, name, &Feature::name) == 0) return "the feature '" + name + "'";
  }
  for (const json& variant : list_field(stored, "variants", kMaxListLength)) {
    for (const json& step : list_field(variant, "steps", kMaxListLength)) {
      for (const json& argument : list_field(step, "arguments", kMaxArguments)) {
        const int64_t role = bounded_field(argument, "role", 0, std::numeric_limits<int>::max());
        if (role > static_cast<int>(kLastRole)) return "the argument role " + std::to_string(role);
      }
    }
  }
  return {};
}

}  // namespace fftune
