#include "kernels/emit/hook_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/embedded.hpp"

namespace fftune {
namespace {

const Declared& declared_as(const Workload& workload, const Operand& operand) {
  return workload.code->operands[operand.slot - kFirstDeclared];
}

std::string stored_type(Precision precision, int width) {
  const char* scalar =
      std::array{"float", "double", "Half", "BrainHalf", "Flag"}.at(static_cast<size_t>(precision));
  return width == 2 ? fmt::format("hook::ComplexOf<{}>", scalar) : scalar;
}

// The plan's precision, or the operand's if that is higher.
std::string seen_type(const Declared& operand) {
  if (operand.precision == Precision::f64 || operand.precision == Precision::boolean)
    return operand.precision == Precision::f64 ? stored_type(Precision::f64, operand.width) : "bool";
  return operand.width == 2 ? "hook::Complex" : "hook::Real";
}

std::string signature_of(const HookSite& site) {
  const Workload& workload = site.workload;
  const char* type = site.is_real() ? "Real" : "Complex";
  const bool has_array = site.moment == Moment::middle && workload.fields[0] > 0;
  std::string text = fmt::format(
      "static FFTUNE_HOOK void {}({}, const long long item, {}const int {axis}z, const int {axis}y, const "
      "int {axis}x",
      "fftune_" + to_string(site.moment),
      has_array ? fmt::format("{} (&value)[{}]", type, workload.most_fields())
                : fmt::format("{}& value", type),
      site.moment == Moment::middle ? "" : "const int field, ",
      fmt::arg("axis", workload.is_spectral(site.moment) ? 'k' : 'i'));
  for (const Operand& operand : site.operands) {
    const Declared& declared = declared_as(workload, operand);
    const bool assigned = declared.written && site.moment == Moment::after;
    text += declared.components > 0
                ? fmt::format(", const {} (&{})[{}]", seen_type(declared), operand.name, declared.components)
                : fmt::format(assigned ? fmt::runtime(", {}& {}") : fmt::runtime(", const {} {}"),
                              seen_type(declared), operand.name);
  }
  return text + ")";
}

// On a periodic axis that is not halved, the upper half of the modes is negative.
std::string coordinate_seen(const HookSite& site, int axis, const Index& index) {
  const Workload& workload = site.workload;
  if (!workload.is_spectral(site.moment) || workload.basis[axis] != Basis::fft ||
      axis == workload.halved_axis())
    return index.text();
  const int64_t length = workload.grid()[axis];
  const Condition negative = at_least(index, (length + 1) / 2);
  if (negative.always() || negative.never()) return (index + (negative.always() ? -length : 0)).text();
  return fmt::format("{} - ({} ? {} : 0)", index.text(), negative.text(), length);
}

}  // namespace

std::string name_of(const Operand& operand) {
  return fmt::format("operand{}", operand.slot - kFirstDeclared);
}

Parameters operand_parameters(const Workload& workload) {
  Parameters parameters;
  for (int64_t d = 0; workload.code && d < std::ssize(workload.code->operands); ++d) {
    const Declared& operand = workload.code->operands[d];
    if (!operand.on_host)
      parameters.push_back({"void*", fmt::format("operand{}_buffer", d), {Role::operand, d}});
    const int size = scalar_bytes(operand.precision);
    const std::string type = size > 2    ? stored_type(operand.precision, 1)
                             : size == 2 ? "unsigned short"
                                         : "unsigned char";
    for (int part = 0; operand.on_host && part < operand.width; ++part)
      parameters.push_back({type, fmt::format("operand{}_{}", d, "xy"[part]), {Role::scalar, 2 * d + part}});
  }
  return parameters;
}

std::string operand_variables(const Workload& workload) {
  std::string text;
  for (size_t d = 0; workload.code && d < workload.code->operands.size(); ++d) {
    const Declared& operand = workload.code->operands[d];
    const char* form = !operand.on_host     ? "  auto* const {0} = static_cast<{1}*>({0}_buffer);\n"
                       : operand.width == 2 ? "  const {1} {0}({0}_x, {0}_y);\n"
                                            : "  const auto {0} = seen(static_cast<{1}>({0}_x));\n";
    text += fmt::format(fmt::runtime(form), fmt::format("operand{}", d),
                        stored_type(operand.precision, operand.width));
  }
  return text;
}

std::string with_hook_functions(const std::vector<const HookSite*>& sites, const std::string& kernel) {
  if (sites.empty()) return kernel;
  std::string declarations, definitions;
  for (const HookSite* site : sites) {
    declarations += signature_of(*site) + ";\n";
    definitions += fmt::format("{} {{\n#line 1 \"{}\"\n{}\n}}\n", signature_of(*site),
                               to_string(site->moment), site->workload.code->at(site->moment));
  }
  return fmt::format("{}namespace hook {{\n{}}}\n{}\nnamespace hook {{\n{}}}\n", kVocabularyHeader.line,
                     declarations, kernel, definitions);
}

std::string call_hook(const HookSite& site, const HookPoint& point, const std::string& value,
                      Declarations& indices, Declarations& loads) {
  std::vector<std::string> arguments{value, point.item.text()};
  if (site.moment != Moment::middle) arguments.push_back(point.field.text());
  for (int axis = 0; axis < 3; ++axis) arguments.push_back(coordinate_seen(site, axis, point.index[axis]));
  const std::string& wanted = point.wanted.text();
  std::string old_values, stores;
  for (const Operand& operand : site.operands) {
    const Declared& declared = declared_as(site.workload, operand);
    const std::string name = name_of(operand);
    if (operand.on_host) {
      arguments.push_back(name);
      continue;
    }
    const Index offset = point.offset(operand);
    if (declared.written && site.moment == Moment::after) {
      const std::string at = indices.pointer(name, offset);
      old_values += fmt::format("{} {}_new = {}; ", seen_type(declared), name,
                                loads.declare("auto", fmt::format("peek({}, {})", wanted, at)));
      stores += fmt::format(" put({}, {}_new);", at, name);
      arguments.push_back(name + "_new");
      continue;
    }
    std::vector<std::string> components;
    for (int c = 0; c < std::max(declared.components, 1); ++c) {
      const std::string at = indices.pointer(name, offset + c * operand.field_stride);
      components.push_back(
          loads.declare("auto", fmt::format("fetch({}, {}, {})", wanted, at, site.is_read_once(operand))));
    }
    arguments.push_back(declared.components > 0 ? fmt::format("{{{}}}", fmt::join(components, ", "))
                                                : components[0]);
  }
  return fmt::format("  {}{{ {}hook::fftune_{}({});{} }}\n",
                     point.wanted.always() ? "" : "if (" + wanted + ") ", old_values, to_string(site.moment),
                     fmt::join(arguments, ", "), stores);
}

}  // namespace fftune
