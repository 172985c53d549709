// The things that are timed.
#pragma once

#include <memory>

#include "runtime/model/executor.hpp"

namespace fftune {

struct Subject {
  std::shared_ptr<const Executor> executor;
  bool overwrites = false;  // what it reads, so that its values grow from call to call
};

// Another library under its own terms, whose c2r destroys the input.
struct RivalSubjects {
  Subject baseline;  // for c2r of a whole grid out of place, with the copy that preserves the input
  Subject bare;

  RivalSubjects(const Workload& workload, const std::shared_ptr<const Executor>& plan);
};

// The unfused steps on bare terms, which for a transform are one plan. `patient` is as for CufftPlan.
RivalSubjects cufft_subjects(const Workload& workload, bool patient = false);

// A plain copy of the data or, with a window, one read of the input and one write of the output. No plan can
// be faster. It is not for hooks.
Subject copy_subject(const Workload& workload);

}  // namespace fftune
