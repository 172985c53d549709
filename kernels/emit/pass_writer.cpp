#include "kernels/emit/pass_writer.hpp"

#include <fmt/format.h>

#include <array>

#include "kernels/embedded.hpp"
#include "kernels/emit/addressing/prefetch.hpp"
#include "kernels/emit/hook_text.hpp"
#include "kernels/emit/stage_writer.hpp"
#include "kernels/schedule/occupancy.hpp"
#include "runtime/support/failure.hpp"

namespace fftune {
namespace {

constexpr std::array kLoadSuffixes{"", ".cs", ".cg.L2::256B", ".L2::128B"};
constexpr std::array kStoreSuffixes{"", ".cs"};

constexpr std::string_view kBody = R"(  if (trigger == {start}) admit_successor();
{ports}  auto* const side = static_cast<Cell*>(workspace);
  auto* const cells = reinterpret_cast<Cell*>(shared_memory());
  const unsigned thread = thread_index();
  const unsigned block = {block};
{setup}{wait}{factors}{stages})";

const char* type_of(const Port& port) { return port.real ? "Real" : "Complex"; }

std::string write_prelude(const Pass& pass, const Schedule& schedule) {
  return fmt::format(
      "#define FFTUNE_LOAD_HINT \"{}\"\n#define FFTUNE_STORE_HINT \"{}\"\n{}{}{}{}{}\nusing Cell = {};\n",
      kLoadSuffixes.at(static_cast<size_t>(schedule.load)),
      kStoreSuffixes.at(static_cast<size_t>(schedule.store)), kPreludeHeader.line,
      schedule.bulk ? kBulkHeader.line : "", pass.cluster > 1 && !pass.transposed ? kClusterHeader.line : "",
      pass.matrix ? kMatrixHeader.line : "", pass.hooks().empty() ? "" : kOperandsHeader.line,
      pass.has_real_cells() ? "Real" : "Complex");
}

// Left alone, the assembler moves the wait to the kernel's first line, and all arithmetic after it.
std::string write_priming(const Pass& pass, Declarations& indices) {
  std::string bits = "0";
  for (const Place place : pass.places()) {
    if (place == Place::result) continue;
    for (const auto& [offset, name] : indices.pointers_from(name_of(place)))
      bits += fmt::format(" ^ bits_of({})", name);
  }
  return fmt::format("  compute_now({}, trigger >> 8);\n", bits);
}

// Between this stage and the next. Only the last stage reaches into other blocks.
const char* barrier_after(const KernelParts& kernel, size_t stage, bool forward) {
  if (kernel.tiling.stages[stage + 1].blocks > 1)
    return forward ? "  publish_to_cluster();\n" : "  sync_cluster();\n";
  return exchange_stays_in_warp(kernel.tiling, kernel.schedule, stage) ? "  sync_warp();\n"
                                                                       : "  sync_block();\n";
}

std::string write_stages(KernelParts& kernel, const std::string& block) {
  const size_t last = kernel.tiling.stages.size() - 1;
  const bool transposed = kernel.pass.transposed;
  const size_t count = kernel.pass.turn ? 2 * last + 1 : last + 1;
  const auto stage_at = [&](size_t step) {
    return transposed ? last - step : std::min(step, 2 * last - step);
  };
  std::string text;
  if (kernel.schedule.bulk && transposed) text += kernel.access.bulk_load() + "  await_bulk(barrier);\n";
  for (size_t step = 0; step < count; ++step) {
    const size_t number = stage_at(step);
    if (step > 0)
      text += barrier_after(kernel, std::min(number, stage_at(step - 1)), number > stage_at(step - 1));
    if (step + 1 == count) {
      text += fmt::format("  if (trigger == {}) admit_successor();\n", static_cast<int>(Trigger::last_stage));
    }
    const Direction direction = transposed || step > last          ? Direction::transposed
                                : kernel.pass.turn && step == last ? Direction::turning
                                                                   : Direction::forward;
    text += fmt::format("\n  // Stage {} of {}: {}\n", step + 1, count,
                        to_string(kernel.schedule.stages[kernel.tiling.stages[number].origin]));
    text += write_stage(kernel, number, direction);
    if (step == 0 && kernel.schedule.ahead > 0)
      text += write_prefetch(kernel.pass, kernel.schedule, kernel.tiling, block);
  }
  if (kernel.schedule.bulk && !transposed) text += kernel.access.bulk_store();
  // A block must stay while the others read its shared memory.
  if (kernel.pass.cluster > 1 && !transposed && !kernel.pass.turn) text += "  meet_cluster();\n";
  return text;
}

// The barrier takes the last bytes of shared memory.
std::string write_bulk_barrier(const Pass& pass, const Schedule& schedule, int64_t shared_bytes) {
  return fmt::format(
      "  auto* const barrier = reinterpret_cast<Barrier*>(shared_memory() + {}) - 1;\n"
      "  if (thread == 0) expect_bulk(barrier, {});\n"
      "  sync_block();\n",
      shared_bytes, bulk_cells(pass, schedule.tile) * pass.cell_bytes());
}

}  // namespace

PassCode write_pass(const Pass& pass, const Schedule& schedule, const DeviceLimits& limits,
                    const std::string& block, bool waits) {
  Tiling tiling(pass, schedule.stages, schedule.tile);
  if (!fits(pass, schedule, tiling, limits)) refuse("the recipe does not fit this GPU's limits");
  const SharedLayout layout = lay_out(tiling, pass.cell_bytes(), room_for_cells(pass, schedule, limits));
  const int64_t shared = shared_bytes(pass, schedule, layout.cells);

  KernelParts kernel(pass, schedule, tiling, layout);
  const std::string stages = write_stages(kernel, block);
  std::string setup = kernel.indices.text() + kernel.early_twiddles.text();
  if (schedule.bulk && pass.transposed) setup += write_bulk_barrier(pass, schedule, shared);
  // A block must have started before the others write to its shared memory.
  if (pass.cluster > 1 && pass.transposed) setup += "  meet_cluster();\n";
  if (schedule.primed) setup += write_priming(pass, kernel.indices);
  std::string ports;
  for (const Place place : pass.places())
    ports += fmt::format("  auto* const {0} = static_cast<{1}*>({0}_buffer);\n", name_of(place),
                         type_of(pass.port(place)));
  if (const auto sites = pass.hooks(); !sites.empty()) ports += operand_variables(sites[0]->workload);
  using fmt::arg;
  return {
      write_prelude(pass, schedule),
      fmt::format(kBody, arg("start", static_cast<int>(Trigger::start)), arg("ports", ports),
                  arg("factors", kernel.preloaded_factors.text()), arg("block", block), arg("setup", setup),
                  arg("wait", waits ? "  await_predecessor();\n" : ""), arg("stages", stages)),
      kernel.constants.bytes(), static_cast<int>(shared)};
}

}  // namespace fftune
