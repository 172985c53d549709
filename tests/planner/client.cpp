// A user's program, with the default options and tables. Usage: planner_client WORKLOAD
// Prints its plan's description, and fails unless the plan computes the right result.
#include <iostream>

#include "fftune/fftune.hpp"
#include "probe/checks/validation.hpp"
#include "runtime/support/cuda.hpp"
#include "runtime/support/files.hpp"

namespace fftune {
namespace {

void run(const std::string& name) {
  const Plan plan(Table(), workload(name));
  std::cout << plan.describe() << '\n';
  if (read_file("/proc/self/maps", size_t{1} << 24).find("libfftune-planner") != std::string::npos)
    std::cout << "loaded the planner\n";

  const Stream stream = make_stream();
  const auto gpu = make_gpu_device(stream.get());
  Rig rig(*gpu, parse_workload(name), plan.workspace_size());
  const Buffers buffers = rig.prepare(1);
  plan.execute(buffers.in, buffers.out, buffers.workspace, plan.workspace_size(), stream.get());
  if (const std::string flaw = rig.judge(1).flaw; !flaw.empty()) throw std::runtime_error(flaw);
}

}  // namespace
}  // namespace fftune

int main(int count, char** arguments) {
  try {
    fftune::run(count == 2 ? arguments[1] : "");
  } catch (const std::exception& error) {
    std::cerr << "planner_client: " << error.what() << '\n';
    return 1;
  }
}
