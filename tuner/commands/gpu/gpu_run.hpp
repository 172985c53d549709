#pragma once

#include <iostream>
#include <memory>

#include "harness/machine/gpu_info.hpp"
#include "harness/machine/machine_claim.hpp"
#include "kernels/embedded.hpp"
#include "plans_db/records.hpp"

namespace fftune {

// `run`, with its GPU and all of its toolchain but the compiler.
inline Run on_gpu(Run run, const GpuInfo& gpu) {
  run.gpu = gpu.limits.model;
  run.uuid = gpu.uuid;
  run.toolchain = {std::string(kGeneratorDigest), run.toolchain.compiler, gpu.driver, gpu.cufft};
  return run;
}

// Claims the run's GPU, and marks the run with what was seen there.
inline std::unique_ptr<MachineClaim> claim_for(Run& run, ClaimOptions terms, Deadline deadline) {
  terms.deadline = deadline;
  auto claim = std::make_unique<MachineClaim>(run.uuid, terms, std::cerr);
  run.shared = claim->shared();
  run.notes = claim->notes();
  return claim;
}

}  // namespace fftune
