// Every permutation of a 256^3 grid, under the best of its leading schedules, as a share of a plain copy's
// bandwidth.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/devices/work_stream.hpp"
#include "kernels/emit/kernel.hpp"
#include "kernels/families/permutation.hpp"
#include "kernels/runner.hpp"
#include "probe/timing/timing.hpp"

namespace fftune {
namespace {

constexpr int64_t kSide = 256;
constexpr size_t kSchedules = 8;

void permute(benchmark::State& state, const Workload& grid, const std::vector<int>& order) {
  Runner runner(Where::gpu);
  Pass pass =
      permutation({kSide, kSide, kSide}, order, {{Role::input}, grid.real()}, {{Role::output}, grid.real()});
  pass.precision = grid.precision;
  pass.scaled = true;
  const std::vector<Candidate> ranked = ranked_candidates(pass, 1, runner.limits(), kSchedules);
  std::vector<Program> programs(ranked.size());
  parallel_for(std::ssize(ranked), [&](int64_t i) {
    programs[i] = runner.compiled(emit_kernel(pass, ranked[i].schedule, runner.limits(), true));
  });
  std::vector<Subject> subjects;
  subjects.reserve(programs.size());
  for (const Program& program : programs) subjects.push_back({runner.device().load(program, grid, 1)});
  const std::vector<Samples> first = time_subjects(grid, subjects, Protocol::warm, 1, work_stream());
  const auto best = std::ranges::min_element(first, {}, &Samples::median_us) - first.begin();

  const auto final =
      time_subjects(grid, std::vector{subjects[best], copy_subject(grid)}, Protocol::warm, 3, work_stream());
  while (state.KeepRunning()) state.SetIterationTime(final[0].median_us() * 1e-6);
  state.counters["share_of_copy"] = final[1].median_us() / final[0].median_us();
  state.SetLabel(to_string(ranked[best].schedule));
}

}  // namespace
}  // namespace fftune

int main(int count, char** arguments) {
  using namespace fftune;
  for (const Kind kind : {Kind::r2c, Kind::c2c}) {
    for (const Precision precision : {Precision::f32, Precision::f64}) {
      const Workload grid{kind, precision, kSide, kSide, kSide};
      std::vector order{0, 1, 2};
      do {
        const std::string name = fmt::format("{}-{}/{}", grid.real() ? "real" : "complex",
                                             to_string(precision), fmt::join(order, ""));
        benchmark::RegisterBenchmark(name.c_str(), permute, grid, order)
            ->UseManualTime()
            ->Iterations(1)
            ->Unit(benchmark::kMicrosecond);
      } while (std::ranges::next_permutation(order).found);
    }
  }
  benchmark::Initialize(&count, arguments);
  benchmark::RunSpecifiedBenchmarks();
}
