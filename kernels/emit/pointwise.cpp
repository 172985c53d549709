#include "kernels/emit/pointwise.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/embedded.hpp"
#include "kernels/emit/kernel.hpp"

namespace fftune {
namespace {

constexpr int kPointwiseThreads = 256;
constexpr int kPointsPerThread = 4;  // whose loads are in flight together

constexpr std::string_view kPointwise = R"(#define FFTUNE_LOAD_HINT ""
#define FFTUNE_STORE_HINT ""
{headers}
FFTUNE_KERNEL({threads}, 1)
fftune_pass({parameters}) {{
  auto* const from = static_cast<{type}*>(input);
  auto* const to = static_cast<{type}*>(output);
{body}}}
)";

Kernel pointwise_kernel(const HookSite& site, bool aligned) {
  const Workload& workload = site.workload;
  const Extents5 extents = workload.extents_at(site.moment);
  const int64_t points = dense_strides(extents)[0];  // of an item
  const bool middle = site.moment == Moment::middle;
  const int64_t in = middle ? workload.fields_at(false) : site.moment == Moment::after ? 1 : 0;
  const int64_t out = middle ? workload.fields_at(true) : 1 - in;
  const int each = std::max(in, out) > 1 ? 1 : kPointsPerThread;

  Declarations indices("i"), loads("o");
  std::string work;
  for (int e = 0; e < each; ++e) {
    const std::string number =
        indices.declare("unsigned long long", fmt::format("block_index() * {}ULL + thread_index() + {}",
                                                          each * kPointwiseThreads, e * kPointwiseThreads));
    const std::string item = indices.declare("long long", fmt::format("{} / {}", number, points));
    const std::string within = indices.declare(points > INT32_MAX ? "long long" : "unsigned",
                                               fmt::format("{} - {} * {}", number, item, points));
    std::array<Index, 5> slots{Index(item, kMaxElements)};
    for (size_t a = 1; a < slots.size(); ++a) {
      if (extents[a] > 1)
        slots[a] = indices.variable(
            fmt::format("{} / {} % {}", within, dense_strides(extents)[a], extents[a]), extents[a] - 1);
    }
    HookPoint point{Condition(fmt::format("({} < batch)", item)),
                    slots[0],
                    slots[1],
                    {slots[2], slots[3], slots[4]},
                    [&](const Operand& operand) {
                      const auto [batch, z, y, x] = operand.strides;
                      return slots[0] * batch + slots[1] * operand.field_stride + slots[2] * z +
                             slots[3] * y + slots[4] * x;
                    }};
    for (size_t a = 0; a < 3 && workload.is_spectral(site.moment); ++a) {
      const Band band = workload.bands()[a];
      if (band.high > 0)
        point.index[a] = point.index[a] +
                         indices.number(at_least(point.index[a], band.low)) * band.gap(workload.grid()[a]);
    }
    const auto at = [&](const char* array, int64_t fields, int64_t field) {
      return indices.pointer(array,
                             slots[0] * (fields * points) + Index(within, points - 1) + field * points);
    };
    std::vector<std::string> values;
    for (int64_t f = 0; f < in; ++f)
      values.push_back(
          loads.declare("auto", fmt::format("fetch({}, {}, true)", point.wanted.text(), at("from", in, f))));
    const std::string value = fmt::format("v{}", e);
    work += fmt::format("  {} {}[{}] = {{{}}};\n", value_type(site), value, std::max(in, out),
                        fmt::join(values, ", "));
    work += call_hook(site, point, middle && workload.fields[0] > 0 ? value : value + "[0]", indices, loads);
    for (int64_t f = 0; f < out; ++f)
      work += fmt::format("  if ({}) put({}, {}[{}]);\n", point.wanted.text(), at("to", out, f), value, f);
  }

  Parameters parameters{{"void*", "input", {Role::input}},
                        {"void*", "output", {Role::output}},
                        {"long long", "batch", {Role::batch}}};
  std::ranges::copy(operand_parameters(workload), std::back_inserter(parameters));
  using fmt::arg;
  const std::string kernel =
      fmt::format(kPointwise, arg("headers", std::string(kPreludeHeader.line).append(kOperandsHeader.line)),
                  arg("threads", kPointwiseThreads), arg("parameters", declared(parameters)),
                  arg("type", value_type(site)),
                  arg("body", operand_variables(workload) + indices.text() + loads.text() + work));
  return {settings(workload.precision, aligned) + with_hook_functions({&site}, kernel),
          {.entry = "fftune_pass",
           .constants = make_blob(""),
           .grid = {points, each * kPointwiseThreads},
           .threads = kPointwiseThreads,
           .arguments = arguments_of(parameters)}};
}

}  // namespace

Draft draft_pointwise(const Workload& workload, Alignments alignments) {
  Draft draft;
  for (const bool aligned : {true, false}) {
    if (!aligned && alignments == Alignments::natural) break;
    Variant& variant = draft.program.variants.emplace_back(
        Variant{std::vector(kFirstDeclared + workload.code->operands.size(), 1)});
    for (const Moment moment : kMoments) {
      if (!workload.code.has(moment)) continue;
      const HookSite site(workload, moment);
      bool has_pairs = false;
      for (const Operand& operand : site.operands) {
        if (operand.on_host || operand.width == 1) continue;
        has_pairs = true;
        if (aligned) variant.alignments[operand.slot] = operand.element_bytes();
      }
      Kernel kernel = pointwise_kernel(site, aligned || !has_pairs);
      draft.kernels.push_back(std::move(kernel.source));
      variant.steps.push_back(std::move(kernel.step));
    }
  }
  return draft;
}

}  // namespace fftune
