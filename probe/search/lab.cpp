#include "probe/search/lab.hpp"

#include "probe/checks/stimuli.hpp"
#include "probe/pointwise.hpp"

namespace fftune {

Subject subject_for(Device& device, const Workload& workload, const SubjectRequest& request) {
  using enum SubjectRequest::Kind;
  if (request.kind == baseline) return cufft_subjects(workload).baseline;
  if (request.kind == bare) return cufft_subjects(workload).bare;
  if (request.kind == fallback) return {fallback_for(workload, usual_scale(workload)), workload.inplace};
  return {device.load(request.program, workload, usual_scale(workload)),
          workload.inplace || request.kind == lone_pass};
}

Trial check_program(Device& device, const Workload& workload, const Program* program) {
  // Not 1 and not a power of two, so that a pass that ignores the scale, or applies it twice, is caught.
  const double scale = workload.code ? usual_scale(workload) : -0.75;
  const std::unique_ptr<Executor> executor =
      program ? device.load(*program, workload, scale) : fallback_for(workload, scale);
  const auto [flaw, error, doubt] = validate(device, workload, *executor, scale);
  if (program && flaw.empty() && !doubt.empty()) return rejection(std::string(kUndecided) + doubt);
  return {.outcome = flaw.empty() ? Outcome::ok : Outcome::rejected, .reason = flaw, .error = error};
}

}  // namespace fftune
