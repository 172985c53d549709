// The C boundary of the planner's library.
#include "kernels/embedded.hpp"
#include "planner/feature_trials.hpp"
#include "planner/planning.hpp"
#include "probe/pointwise.hpp"
#include "runtime/on_demand/planner_interface.hpp"
#include "runtime/support/cuda.hpp"
#include "runtime/support/failure.hpp"

fftune_status fftune_planner4_make(const fftune::PlannerCall* call) {
  using namespace fftune;
  fftune_status status = FFTUNE_OK;
  std::string answer;
  try {
    const Workload workload = parse_workload(call->workload);
    answer = encode_table({call->only_pointwise ? Entry{.workload = workload,
                                                        .gpu = current_device().model,
                                                        .pointwise = compile_pointwise(workload)}
                                                : plan_on_demand(workload, *make_gpu_workbench(*call),
                                                                 Markers(call->markers), call->rival)});
  } catch (const Failure& failure) {
    status = failure.status();
    answer =
        status == FFTUNE_ERROR_OUT_OF_MEMORY ? "too little GPU memory is free to check one" : failure.what();
  } catch (const std::exception& error) {
    status = FFTUNE_ERROR_INTERNAL;
    answer = error.what();
  }
  call->reply(call->caller, answer.data(), answer.size());
  return status;
}

const char* fftune_planner4_generator() { return fftune::kGeneratorDigest.data(); }

int fftune_planner4_try_features(int count, char** arguments) {
  return fftune::try_features({arguments + 1, arguments + count});
}
