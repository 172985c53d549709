// The C boundary of the planner's library.
#include "kernels/embedded.hpp"
#include "planner/planning.hpp"
#include "runtime/on_demand/planner_interface.hpp"
#include "runtime/support/failure.hpp"

fftune_status fftune_planner1_make(const char* workload, const char* markers, void* caller,
                                   void (*reply)(void* caller, const char* bytes, size_t size)) {
  using namespace fftune;
  fftune_status status = FFTUNE_OK;
  std::string answer;
  try {
    answer =
        encode_table({plan_on_demand(parse_workload(workload), *make_gpu_workbench(), Markers(markers))});
  } catch (const Failure& failure) {
    status = failure.status();
    answer =
        status == FFTUNE_ERROR_OUT_OF_MEMORY ? "too little GPU memory is free to check one" : failure.what();
  } catch (const std::exception& error) {
    status = FFTUNE_ERROR_INTERNAL;
    answer = error.what();
  }
  reply(caller, answer.data(), answer.size());
  return status;
}

const char* fftune_planner1_generator() { return fftune::kGeneratorDigest.data(); }
