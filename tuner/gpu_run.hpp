#pragma once

#include <iostream>
#include <memory>

#include "harness/gpu_info.hpp"
#include "harness/machine_claim.hpp"
#include "kernels/embedded.hpp"
#include "plans_db/records.hpp"

namespace fftune {

// A run that measures stored plans on this GPU and compiles nothing.
inline Run gpu_run(const std::string& command, const GpuInfo& gpu) {
  return {.command = command,
          .gpu = gpu.limits.model,
          .uuid = gpu.uuid,
          .toolchain = {
              .source_digest = std::string(kGeneratorDigest), .driver = gpu.driver, .cufft = gpu.cufft}};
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
