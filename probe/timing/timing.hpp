// The timing protocols: see docs/results/method.md.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "probe/timing/subjects.hpp"
#include "runtime/model/samples.hpp"

namespace fftune {

// The last is the tuner's own, and has no name in a bench.
enum class Protocol : int { warm, chained, cold, eager, span, displaced };

constexpr std::array<std::string_view, 5> kProtocolNames{"warm", "chained", "cold", "eager", "span"};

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
