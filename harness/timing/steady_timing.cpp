#include "harness/timing/steady_timing.hpp"

#include "harness/devices/work_stream.hpp"
#include "harness/timing/span.hpp"
#include "harness/timing/time_slices.hpp"

namespace fftune {

WatchedTimings time_steadily(const GpuMonitor& monitor, const Workload& workload,
                             std::span<const Subject> subjects, Protocol protocol, int samples, bool marked) {
  std::vector<Samples> series;
  // These two include the host, whose noise says nothing about the GPU.
  const bool includes_host = protocol == Protocol::eager || protocol == Protocol::span;
  const auto take = [&] {
    series = time_subjects(workload, subjects, protocol, samples, work_stream(), traced_span_us);
    std::vector<std::vector<double>> watched;
    for (const Samples& one : series) {
      if (!includes_host) watched.push_back(one.calls);
    }
    return watched;
  };
  const Steadiness steadiness = take_steady(monitor, take, marked ? nullptr : others_get_turns);
  return {{series, steadiness.steady, steadiness.conditions}, steadiness.doubt};
}

}  // namespace fftune
