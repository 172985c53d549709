// What the runtime costs on the host, beside cuFFT: opening a table, creating a plan, and enqueueing a
// transform. Usage: runtime_benchmark [--benchmark_...] TABLE WORKLOAD...
#include <benchmark/benchmark.h>

#include <chrono>
#include <cstdio>

#include "fftune/fftune.hpp"
#include "runtime/fallback/cufft_plan.hpp"
#include "runtime/support/cuda.hpp"

namespace fftune {
namespace {

double seconds_for(const auto& action) {
  const auto start = std::chrono::steady_clock::now();
  [[maybe_unused]] const auto destroyed_untimed = action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Each burst fits in the launch queue, so the host never waits for the GPU while it is timed.
void time_enqueueing(benchmark::State& state, const Workload& workload, size_t workspace_bytes,
                     const auto& enqueue) {
  constexpr int kBurst = 50;
  const DeviceMemory in = allocate_on_device(workload.bytes(workload.input()));
  const DeviceMemory out = allocate_on_device(workload.bytes(workload.output()));
  const DeviceMemory workspace = allocate_on_device(workspace_bytes);
  const Buffers buffers{in.get(), workload.inplace ? in.get() : out.get(), workspace.get()};
  const Stream stream = make_stream();
  enqueue(buffers, stream.get());
  while (state.KeepRunningBatch(kBurst)) {
    check(cudaStreamSynchronize(stream.get()), "run the transforms");
    state.SetIterationTime(seconds_for([&] {
      for (int i = 0; i < kBurst; ++i) enqueue(buffers, stream.get());
      return 0;
    }));
  }
  check(cudaStreamSynchronize(stream.get()), "run the transforms");
}

void register_timed(const std::string& name, int iterations, const auto& body) {
  benchmark::RegisterBenchmark(name.c_str(), body)
      ->Iterations(iterations)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

void register_benchmarks(const Table& table, const Workload& workload) {
  const auto tuned_plan = [&table, workload] { return Plan(table, to_c(workload), {.forbid_fallback = 1}); };
  const auto add = [&](const std::string& name, int iterations, const auto& body) {
    register_timed(name + "/" + to_string(workload), iterations, body);
  };
  // Once each, since a solver does no more, and cuFFT is faster with a shape that it has seen.
  add("create/fftune", 1, [=](benchmark::State& state) {
    while (state.KeepRunning()) state.SetIterationTime(seconds_for(tuned_plan));
  });
  add("create/cufft", 1, [=](benchmark::State& state) {
    while (state.KeepRunning()) state.SetIterationTime(seconds_for([&] { return CufftPlan(workload); }));
  });
  add("execute/fftune", 2000, [=](benchmark::State& state) {
    const Plan plan = tuned_plan();
    time_enqueueing(state, workload, plan.workspace_size(), [&](const Buffers& buffers, cudaStream_t stream) {
      plan.execute(buffers.in, buffers.out, buffers.workspace, plan.workspace_size(), stream);
    });
  });
  add("execute/cufft", 2000, [=](benchmark::State& state) {
    const CufftPlan plan(workload);
    time_enqueueing(state, workload, plan.workspace_bytes(),
                    [&](const Buffers& buffers, cudaStream_t stream) { plan.enqueue(buffers, stream); });
  });
}

}  // namespace
}  // namespace fftune

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  try {
    if (argc < 3)
      fftune::refuse("name a table and workloads, as in: runtime_benchmark plans.fftune r2c-f32-64x64x64");
    const fftune::Table table(argv[1]);
    fftune::register_timed("open/fftune/table", 1, [&](benchmark::State& state) {
      while (state.KeepRunning())
        state.SetIterationTime(fftune::seconds_for([&] { return fftune::Table(argv[1]); }));
    });
    for (int i = 2; i < argc; ++i) fftune::register_benchmarks(table, fftune::parse_workload(argv[i]));
    benchmark::AddCustomContext("gpu", to_string(fftune::current_device().model));
    benchmark::AddCustomContext("cufft", fftune::cufft_version());
    benchmark::RunSpecifiedBenchmarks();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "runtime_benchmark: %s\n", error.what());
    return 1;
  }
}
