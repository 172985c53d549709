#pragma once

#include <functional>
#include <span>
#include <vector>

#include "probe/timing/protocol.hpp"
#include "probe/timing/subjects.hpp"

namespace fftune {

// The microseconds of GPU work that its argument enqueues. Only the span protocol needs one.
using Trace = std::function<double(const std::function<void()>& enqueue)>;

// Takes `samples` of each subject, in turns and on the same buffers, on the current GPU.
std::vector<Samples> time_subjects(const Workload& workload, std::span<const Subject> subjects,
                                   Protocol protocol, int samples, CUstream_st* stream,
                                   const Trace& trace = {});

// As `warm`, but with few calls, which queue up behind a pause instead of forming a graph. For a process that
// is not ours: while any stream is being captured, no other thread may wait for the device.
std::vector<Samples> time_briefly(const Workload& workload, std::span<const Subject> subjects, int samples,
                                  CUstream_st* stream);

}  // namespace fftune
