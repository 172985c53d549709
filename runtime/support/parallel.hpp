#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <future>
#include <vector>

namespace fftune {

// The cores that this process may use, which under a scheduler are fewer than the machine's.
inline int core_count() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

// Calls body(i) for each i below `count`, in order of i on up to `threads` threads. Rethrows a failure.
template <class Body>
void parallel_for(int64_t count, const Body& body, int threads = core_count()) {
  std::atomic<int64_t> next = 0;
  const auto work = [&] {
    try {
      for (int64_t i = next++; i < count; i = next++) body(i);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> others;
  for (int t = 1; t < std::min<int64_t>(threads, count); ++t)
    others.push_back(std::async(std::launch::async, work));
  work();
  for (auto& other : others) other.get();
}

}  // namespace fftune
