#include "runtime/table/miss_log.hpp"

#include <mutex>
#include <set>

#include "runtime/support/files.hpp"
#include "runtime/support/text.hpp"

namespace fftune {

bool log_miss(const Workload& workload) {
  const std::string path = environment("FFTUNE_LOG_MISSES");
  if (path.empty()) return true;

  static std::mutex mutex;
  static std::set<Workload> logged;
  const std::scoped_lock lock(mutex);
  if (logged.contains(workload)) return true;
  if (!append_to_list(path, [&] { return to_line(workload) + "\n"; })) return false;
  logged.insert(workload);
  return true;
}

}  // namespace fftune
