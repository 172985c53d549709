#include "runtime/table/miss_log.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <set>

#include "runtime/support/files.hpp"

namespace fftune {

bool log_miss(const Workload& workload) {
  const char* path = std::getenv("FFTUNE_LOG_MISSES");
  if (!path || *path == '\0') return true;

  static std::mutex mutex;
  static std::set<Workload> logged;
  const std::scoped_lock lock(mutex);
  if (logged.contains(workload)) return true;

  const Descriptor file(open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666));
  if (!file) return false;
  // One appending write is whole on a local disk. NFS only emulates appending, and needs the lock.
  flock(file.get(), LOCK_EX);
  const std::string line = to_string(workload) + "\n";
  if (write(file.get(), line.data(), line.size()) != std::ssize(line)) return false;
  logged.insert(workload);
  return true;
}

}  // namespace fftune
