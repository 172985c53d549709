// Where a search's candidates are compiled, checked and timed: in the tuner's workers, or in this process.
#pragma once

#include "kernels/device_limits.hpp"
#include "probe/builder.hpp"
#include "probe/checks/validation.hpp"
#include "probe/timing/timing.hpp"

namespace fftune {

struct SubjectRequest {
  enum class Kind : int { program, lone_pass, baseline, fallback, bare };
  Kind kind = Kind::program;
  Program program;
};

// It starts the reason for which a plan with hooks is rejected unseen.
constexpr std::string_view kUndecided = "it cannot be checked, as ";

// The trials that it returns have only an outcome, a reason, an error and samples.
class Lab {
 public:
  virtual ~Lab() = default;

  virtual const DeviceLimits& limits() const = 0;
  // As build_all(). A lab that is short of time may leave out what only a screen would use.
  virtual std::vector<Built> build(size_t count, const std::function<Draft(size_t)>& draft, int architecture,
                                   Phase phase) = 0;
  // Without a program, validates the cuFFT fallback.
  virtual Trial validate(const Workload& workload, const std::optional<Program>& program) = 0;
  // In turns. One that fails does not keep the others from their times.
  virtual std::vector<Trial> time(const Workload& workload, const std::vector<SubjectRequest>& subjects,
                                  Protocol protocol, int samples, std::string* conditions) = 0;
};

// What every lab comes down to, in the process that has the device.
Subject subject_for(Device& device, const Workload& workload, const SubjectRequest& request);
Trial check_program(Device& device, const Workload& workload, const Program* program);

}  // namespace fftune
