#include "kernels/emit/kernel.hpp"

#include <fmt/format.h>

#include "kernels/emit/addressing/tile_access.hpp"
#include "kernels/emit/pass_writer.hpp"
#include "kernels/schedule/tiling.hpp"
#include "runtime/support/failure.hpp"

namespace fftune {
namespace {

using fmt::arg;

constexpr std::string_view kOnePass = R"({prelude}
FFTUNE_KERNEL({threads}, {blocks})
fftune_pass({parameters}) {{
{body}}}
)";

// A pass has a prelude of its own, for its cache hints.
constexpr std::string_view kPassOfMany = R"(
namespace pass{number} {{
{prelude}
FFTUNE_DEVICE void run({parameters}, unsigned number) {{
{body}}}
#undef FFTUNE_LOAD_HINT
#undef FFTUNE_STORE_HINT
}}
)";

constexpr std::string_view kManyPasses = R"({passes}
using namespace pass1;

FFTUNE_KERNEL({threads}, {blocks})
fftune_pass({parameters}) {{
  const int member = block_index() / {per_item}U;  // of its chunk
  unsigned place = block_index() % {per_item}U;
{branches}  await_predecessor();
}}
)";

// With `overlap`, the first pass waits for no launch. CUDA's documents give the order that this needs:
// 1. Launch 0 is an ordinary one, so all earlier work in the stream is complete and visible before it starts.
//    The first pass reads nothing newer, as batch items are independent.
// 2. A launch starts only when every block of the one before has signalled or ended (PTX, griddepcontrol).
// 3. Every launch has blocks of later passes. They signal only after their wait, which ends when the launch
//    before them is complete and its accesses have been performed.
// So launch r starts after launch r - 2 is complete. That was the last to use the part of the workspace which
// r's first pass writes, since there is room for one more chunk than there are passes.
std::string dispatch_of(bool overlap, size_t pass) {
  return !overlap    ? ""
         : pass == 0 ? "    admit_successor();\n"
                     : "    await_predecessor();\n    admit_successor();\n";
}

// Takes the pass's blocks from among those of the passes that are left, evenly spread. The workspace has room
// for one chunk for each pass, and a pass addresses it as if it held the whole batch.
constexpr std::string_view kBranch = R"(  if (const unsigned before = {before}; {mine}) {{
{dispatch}    const int first = (round - {behind}) * chunk;
    char* const workspace = ring + ((round - {behind}) % {depth} * chunk - first) * {item_bytes}LL;
    const auto* const table = reinterpret_cast<const pass{number}::Complex*>(constants + {constants});
    if (first < 0 || first + member >= batch) return await_predecessor();
    return pass{number}::run({values}, (first + member) * {count}U + before);
  }} else {{
    place -= before;
  }}
)";

Parameters with_scalars(Parameters pointers, const Schedule& schedule, const Parameters& more) {
  pointers.insert(pointers.end(), {{"long long", "batch", {Role::batch}},
                                   {"Real", "scale", {Role::scale}},
                                   {"int", "trigger", {Role::literal, static_cast<int>(schedule.trigger)}}});
  pointers.insert(pointers.end(), more.begin(), more.end());
  return pointers;
}

Parameters parameters_of(const Pass& pass, const Schedule& schedule) {
  Parameters ports;
  for (const Place place : pass.places())
    ports.push_back({"void*", name_of(place) + "_buffer", pass.port(place).buffer});
  if (const auto sites = pass.hooks(); !sites.empty())
    std::ranges::copy(operand_parameters(sites[0]->workload), std::back_inserter(ports));
  return with_scalars({ports[0],
                       ports[1],
                       {"void*", "workspace", {Role::workspace}},
                       {"const Complex*", "table", {Role::constants}}},
                      schedule, {ports.begin() + 2, ports.end()});
}

// What a branch of a chunked kernel hands to its pass, by role.
std::string value_of(const Parameter& parameter) {
  const Role role = parameter.argument.role;
  if (role >= Role::operand) return parameter.name;
  if (role == Role::literal && parameter.type == "void*") return "nullptr";
  return std::array{"input", "output", "workspace", "table", "batch", "scale", "trigger", "factors"}.at(
      static_cast<size_t>(role));
}

std::string listed(const Parameters& parameters, const auto& text) {
  std::string list;
  for (const Parameter& parameter : parameters) (list += list.empty() ? "" : ", ") += text(parameter);
  return list;
}

// Between batch items, where the pass uses the workspace.
int64_t workspace_stride(const Pass& pass) {
  const bool at_sink = pass.source.buffer.role != Role::workspace && !pass.source.fold;
  const int64_t stride = pass.loops[0].count * pass.loops[0].stride(at_sink);
  const std::optional<Fold>& fold = (at_sink ? pass.sink : pass.source).fold;
  return (fold && fold->overflows ? fold->overflow_stride(stride) : stride) *
         pass.bytes(at_sink ? pass.sink : pass.source);
}

Step step_for(const Schedule& schedule, const DeviceLimits& limits, const Parameters& parameters) {
  return {.entry = "fftune_pass",
          .threads = schedule.threads,
          .carveout = schedule.carveout,
          .dependent = limits.has_dependent_launch(),
          .arguments = arguments_of(parameters)};
}

}  // namespace

std::string settings(Precision precision, bool aligned) {
  return fmt::format("#define FFTUNE_F64 {:d}\n#define FFTUNE_ALIGNED {:d}\n", precision == Precision::f64,
                     aligned);
}

std::string declared(const Parameters& parameters) {
  return listed(parameters, [](const Parameter& parameter) { return parameter.type + " " + parameter.name; });
}

std::vector<Argument> arguments_of(const Parameters& parameters) {
  std::vector<Argument> arguments;
  for (const Parameter& parameter : parameters) arguments.push_back(parameter.argument);
  return arguments;
}

Kernel emit_kernel(const Pass& pass, Schedule schedule, const DeviceLimits& limits, bool aligned) {
  schedule.bulk = schedule.bulk && aligned;
  const Grid grid = grid_of(pass, schedule.tile);
  const std::string last_first =
      fmt::format("(unsigned((batch * {} - 1) / {} + 1) * {}U - 1 - block_index())", grid.lines_per_item,
                  grid.lines_per_group, grid.blocks_per_group);
  const PassCode code = write_pass(pass, schedule, limits, schedule.reverse ? last_first : "block_index()");
  const Parameters parameters = parameters_of(pass, schedule);
  Step step = step_for(schedule, limits, parameters);
  step.constants = make_blob(code.constants);
  step.grid = grid;
  step.cluster = pass.cluster;
  step.shared_bytes = code.shared_bytes;
  return {settings(pass.precision, aligned) +
              with_hook_functions(
                  pass.hooks(), fmt::format(kOnePass, arg("prelude", code.prelude),
                                            arg("threads", schedule.threads), arg("blocks", schedule.blocks),
                                            arg("parameters", declared(parameters)), arg("body", code.body))),
          std::move(step)};
}

Kernel emit_chunked_kernel(const std::vector<Pass>& passes, std::vector<Schedule> schedules,
                           const DeviceLimits& limits, bool aligned) {
  const int threads = std::ranges::max(schedules, {}, &Schedule::threads).threads;
  const int blocks = std::ranges::min(schedules, {}, &Schedule::blocks).blocks;
  int64_t left = 0;  // blocks for each item
  for (size_t p = 0; p < passes.size(); ++p) {
    Schedule& schedule = schedules[p];
    if (schedule.tile.size() != passes[p].loops.size() || !keeps_items_apart(passes[p], schedule.tile))
      refuse("in a chunked recipe, each pass needs a tile that keeps to one batch item");
    if (p > 0 && schedule.ahead > 0) refuse("in a chunked recipe, only the first pass can prefetch");
    schedule.threads = threads;
    schedule.blocks = blocks;
    schedule.reverse = false;
    schedule.bulk = schedule.bulk && aligned;
    left += grid_of(passes[p], schedule.tile).blocks(1);
  }

  const std::optional<Turn>& turn = passes[passes.size() / 2].turn;
  Parameters own = with_scalars({{"void*", "input", {Role::input}},
                                 {"void*", "output", {Role::output}},
                                 {"char*", "ring", {Role::workspace}},
                                 {"const char*", "constants", {Role::constants}}},
                                schedules[0],
                                {{"int", "chunk", {Role::literal, schedules[0].chunk}},
                                 {"int", "round", {Role::round}},
                                 {"void*", "factors", turn ? turn->factors.buffer : kNoBuffer}});
  std::vector<const HookSite*> sites;
  for (const Pass& pass : passes) std::ranges::copy(pass.hooks(), std::back_inserter(sites));
  if (!sites.empty()) std::ranges::copy(operand_parameters(sites[0]->workload), std::back_inserter(own));
  Step step = step_for(schedules[0], limits, own);
  step.grid = {.blocks_per_group = left};
  step.chunks = {schedules[0].chunk, std::ssize(passes), schedules[0].overlap};
  std::string functions, branches, constants;
  for (size_t p = 0; p < passes.size(); ++p) {
    const Pass& pass = passes[p];
    const PassCode code = write_pass(pass, schedules[p], limits, "number", !step.chunks.overlap);
    const int64_t count = grid_of(pass, schedules[p].tile).blocks(1);
    const Parameters parameters = parameters_of(pass, schedules[p]);
    functions += fmt::format(kPassOfMany, arg("number", p + 1), arg("prelude", code.prelude),
                             arg("parameters", declared(parameters)), arg("body", code.body));
    const auto share = [&](const char* of) {
      return fmt::format("{} * {}{} / {}U", of, count, count * left >> 32 ? "ULL" : "U", left);
    };
    branches += fmt::format(
        kBranch, arg("before", share("place")), arg("mine", share("(place + 1)") + " > before"),
        arg("behind", p), arg("depth", step.chunks.room()),
        arg("dispatch", dispatch_of(step.chunks.overlap, p)), arg("item_bytes", workspace_stride(pass)),
        arg("number", p + 1), arg("values", listed(parameters, value_of)), arg("constants", constants.size()),
        arg("count", count));
    left -= count;
    constants += code.constants;
    constants.resize(round_up(std::ssize(constants), kWorkspaceAlignment));
    step.shared_bytes = std::max(step.shared_bytes, code.shared_bytes);
  }
  step.constants = make_blob(constants);
  return {settings(passes[0].precision, aligned) +
              with_hook_functions(
                  sites, fmt::format(kManyPasses, arg("passes", functions), arg("parameters", declared(own)),
                                     arg("threads", threads), arg("blocks", blocks),
                                     arg("per_item", step.grid.blocks_per_group), arg("branches", branches))),
          std::move(step)};
}

}  // namespace fftune
