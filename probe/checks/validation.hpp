// The check that a transform must pass before it can win.
#pragma once

#include <optional>
#include <string>

#include "probe/checks/twins.hpp"

namespace fftune {

struct Tolerance {
  double l2 = 0;        // relative to the reference's norm
  double relative = 0;  // of each value...
  double absolute = 0;  // ...plus this times the reference's RMS
};

Tolerance tolerance_for(const Workload& workload);

// Rounding is relative to the result on the whole grid, of which the part that a workload keeps can be small
// by chance. So errors are measured against at least this sum of squares: that of as many typical values of
// the whole. It is 0 where nothing is discarded.
double least_squares_of_result(const Workload& workload, double input_squares);

struct Verdict {
  std::string flaw;             // empty if it passed
  std::optional<double> error;  // relative L2 distance from the reference, where finite
  std::string doubt;            // why the values could not be judged, as Twins says
};

// Bytes past a 256-byte boundary, by slot. Each is raised to a scalar's size.
struct Placement {
  std::array<int, kMaxOperands> operands{};
  int workspace = 0;
};

// Buffers between guard zones, with noise in the operands that are read. All else holds values that would
// spoil a result.
class Rig {
 public:
  Rig(Device& device, const Workload& workload, size_t workspace_bytes);

  // With hooks, it comes first: it finds noise on which their code can be judged.
  void choose_noise(uint64_t seed, double scale);
  void use_noise_of(const Rig& other) { positive_ = other.positive_; }
  // The same seed gives the same noise. For c2r it is not Hermitian.
  Buffers prepare(uint64_t seed, const Placement& placement = {});
  // Of the transform that has run since. It erases a strided output, to look at the gaps.
  Verdict judge(double scale);
  uint64_t output_checksum();  // of all that it writes

 private:
  struct Guarded {
    std::shared_ptr<char> memory;
    size_t bytes = 0;
    char* data = nullptr;
    uint64_t guards = 0, contents = 0;  // checksums
  };

  Guarded allocate(size_t bytes);
  void reset(Guarded& buffer, int offset);
  uint64_t guard_checksum(const Guarded& buffer);
  uint64_t gap_checksum();
  double* expected(int64_t first_item);
  Verdict judge_values(double scale);
  Verdict judge_by_twins(double scale);
  Guarded& output() { return arrays_[workload_.inplace ? kInput : kOutput]; }

  Device& device_;
  Workload workload_;
  Workload chunk_;  // the reference works through a large batch in dense parts, in f64
  std::vector<Operand> operands_;
  std::array<Guarded, kMaxOperands> arrays_;  // by slot; an output in place has an empty one
  Guarded workspace_;
  uint64_t seed_ = 0, gap_checksum_ = 0;
  bool positive_ = false;
  std::optional<Twins> twins_;
  uint64_t twins_seed_ = 0;
  std::shared_ptr<char> expected_;
  std::optional<std::pair<uint64_t, int64_t>> expected_for_;  // seed and first item
};

// The bytes that validating and timing the whole workload take.
size_t memory_to_try(const Workload& workload);
// Throws FFTUNE_ERROR_OUT_OF_MEMORY if they are not free.
void require_memory(Device& device, const Workload& workload);

// On fresh noise, with pointers aligned to 256 bytes and then to a scalar only. `scale` is the executor's.
Verdict validate(Device& device, const Workload& workload, const Executor& executor, double scale);

}  // namespace fftune
