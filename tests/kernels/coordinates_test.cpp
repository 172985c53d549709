// Grid coordinates, held against the addresses that the same passes use.
#include "kernels/emit/addressing/coordinates.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "kernels/embedded.hpp"
#include "kernels/ranking/candidates.hpp"
#include "kernels/runner.hpp"

namespace fftune {
namespace {

// For a kernel in which every thread stores, at the offset of each of its values on one side, that value's
// coordinates as one number.
std::string stores_of_coordinates(const Pass& pass, const Schedule& schedule, bool at_sink) {
  const Tiling tiling(pass, schedule.stages, schedule.tile);
  const Stage& stage = tiling.stages.back();
  Declarations indices("i");
  const Coordinates at(pass, schedule, tiling, indices);
  std::string stores;
  for (int round = 0; round < Deal(stage, schedule).rounds; ++round) {
    const Task task = at.task(stage, round, false);
    for (int value = 0; value < product(stage.held); ++value) {
      Position position = task.position;
      int rest = value;
      for (const Range& held : stage.held)
        position[held.digit] = std::exchange(rest, rest / held.count) % held.count;
      Index offset;
      for (size_t l = 0; l < pass.loops.size(); ++l)
        offset = offset + at.iteration(l, position) * pass.loops[l].stride(at_sink);
      for (size_t a = 0; a < pass.axes.size(); ++a)
        offset = offset + at.along(a, position, at_sink ? &Digit::weight : &Digit::span) *
                              pass.axes[a].stride(at_sink);
      const Index number = at.coordinate('z', position, at_sink) * 100'000'000 +
                           at.coordinate('y', position, at_sink) * 10'000 +
                           at.coordinate('x', position, at_sink);
      stores +=
          fmt::format("  if ({}) out[2 * {}] = {};\n", task.exists.text(), offset.text(), number.text());
    }
  }
  return indices.text() + stores;
}

Scalars coordinates_by_offset(const Workload& workload, const Pass& pass, bool at_sink) {
  Runner runner(Where::host);
  const Schedule schedule = ranked_candidates(pass, workload.batch, runner.limits(), 1).at(0).schedule;
  const Kernel kernel{fmt::format("#define FFTUNE_F64 1\n#define FFTUNE_ALIGNED 1\n{}"
                                  "static void fftune_pass(Real* out, long long batch) {{\n"
                                  "  const unsigned thread = thread_index(), block = block_index();\n{}}}\n",
                                  kPreludeHeader.line, stores_of_coordinates(pass, schedule, at_sink)),
                      {.constants = make_blob(""),
                       .grid = grid_of(pass, schedule.tile),
                       .threads = schedule.threads,
                       .arguments = {{Role::output}, {Role::batch}}}};
  return runner.transform(workload, runner.compiled(kernel), noise_for(workload, 1));
}

TEST(Coordinates, NameEveryPointOfTheSignalAndOfTheSpectrum) {
  for (const auto& [name, variant] : {std::pair("c2c-f64-3x12x5-b2", "two-pass y2=4"),
                                      {"c2c-f64-3x4x5-b3", "per-axis"},
                                      {"c2c-f64-2058-b2", "per-axis split=x"}}) {
    const Workload w = parse_workload(name);
    const std::vector<Pass> passes = decomposition_named(w, variant, target_limits("b200")).passes;
    for (const bool at_sink : {false, true}) {
      const Scalars found = coordinates_by_offset(w, at_sink ? passes.back() : passes.front(), at_sink);
      for (int64_t i = 0; i < w.points() * w.batch; ++i)
        ASSERT_EQ(found[2 * i], i / w.nx / w.ny % w.nz * 100'000'000 + i / w.nx % w.ny * 10'000 + i % w.nx)
            << name << " at " << i;
    }
  }
}

}  // namespace
}  // namespace fftune
