#include "harness/machine/machine_claim.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <functional>
#include <ostream>
#include <thread>
#include <tuple>

#include "runtime/support/text.hpp"

namespace fftune {
namespace {

using WhenBusy = ClaimOptions::WhenBusy;

constexpr std::chrono::milliseconds kPollInterval{50};
// Monitoring tools alone can show a percent or two.
constexpr unsigned kIdleUtilisation = 5;
// A desktop on a GPU at its idle clock can show this much. More is a game, or work that also draws.
constexpr unsigned kDesktopUtilisation = 40;

// Not $TMPDIR, which differs between users and between jobs.
std::filesystem::path lock_folder(const ClaimOptions& options) {
  if (!options.lock_dir.empty()) return options.lock_dir;
  const std::string setting = environment("FFTUNE_LOCK_DIR");
  return setting.empty() ? "/tmp" : setting;
}

[[noreturn]] void refuse_lock(const std::filesystem::path& path, const std::string& cause) {
  refuse_file(path, "cannot take the GPU's lock (" + cause +
                        "); set --lock-dir to a local folder that all its users can write to");
}

// The file stays for ever and belongs to whoever came first.
Descriptor open_lock(const std::filesystem::path& path) {
  if (std::error_code ignored; std::filesystem::create_directories(path.parent_path(), ignored)) {
    chmod(path.parent_path().c_str(), 01777);
  }
  Descriptor file = open_for_locking(path);
  if (!file) refuse_lock(path, std::generic_category().message(errno));
  return file;
}

// Returns who holds the lock, or nothing once this process does.
std::string try_lock(const Descriptor& file, const std::filesystem::path& path) {
  if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) {
    const std::string signature = fmt::format("process {} of user {}", getpid(), getuid());
    std::ignore = pwrite(file.get(), signature.c_str(), signature.size() + 1, 0);
    return {};
  }
  if (errno != EWOULDBLOCK) refuse_lock(path, std::generic_category().message(errno));
  std::array<char, 64> holder{};
  const bool signed_for = pread(file.get(), holder.data(), holder.size() - 1, 0) > 0;
  return fmt::format("another fftune ({}) holds {}", signed_for ? holder.data() : "unnamed", path.string());
}

// Returns the signs that others are computing, or nothing. Utilisation betrays those that a container hides.
std::string signs_of_use(const Activity& activity) {
  const unsigned utilisation = activity.utilisation.value_or(0);
  if (activity.computing && !activity.computing->empty()) {
    return fmt::format("NVML shows compute process {}{}", fmt::join(*activity.computing, ", "),
                       activity.utilisation ? fmt::format(" and {}% utilisation", utilisation) : "");
  }
  if (utilisation <= (activity.display ? kDesktopUtilisation : kIdleUtilisation)) return {};
  return fmt::format("NVML shows {}% utilisation by processes that {}", utilisation,
                     activity.display ? "draw, or that it does not list" : "it does not list");
}

// Polls until `obstacle` returns nothing or patience ends, and returns its last answer.
std::string outwait(const std::function<std::string()>& obstacle, const ClaimOptions& options,
                    std::ostream& log) {
  const Deadline graced = Clock::now() + options.grace;
  bool announced = false;
  for (std::string seen = obstacle(); !seen.empty(); seen = obstacle()) {
    if (announced && Clock::now() >= options.deadline) {
      throw std::runtime_error("the budget ran out while waiting for the GPU: " + seen);
    }
    if (!announced && Clock::now() >= graced) {
      if (options.when_busy != WhenBusy::wait) return seen;
      log << "waiting for the GPU: " << seen << '\n' << std::flush;
      announced = true;
    }
    std::this_thread::sleep_for(kPollInterval);
  }
  return {};
}

}  // namespace

Descriptor lock_gpu(const std::string& uuid, const ClaimOptions& options, std::ostream& log) {
  std::string name = "fftune-" + uuid + ".lock";
  std::ranges::replace(name, '/', '-');  // older drivers name a slice MIG-GPU-.../1/0
  const std::filesystem::path path = lock_folder(options) / name;
  Descriptor lock = open_lock(path);
  if (const std::string holder = outwait([&] { return try_lock(lock, path); }, options, log);
      !holder.empty()) {
    throw std::runtime_error(
        fmt::format("{} is busy: {}; add --when-busy wait to queue behind it", uuid, holder));
  }
  return lock;
}

MachineClaim::MachineClaim(const std::string& uuid, const ClaimOptions& options, std::ostream& log)
    : monitor_(uuid), options_(options), lock_(lock_gpu(uuid, options, log)) {
  std::string seen = look_again(log);
  if (!seen.empty() && options.when_busy != WhenBusy::share) {
    throw std::runtime_error(
        fmt::format("{} is busy: {}; add --when-busy wait, or --when-busy share to go on with the run marked "
                    "as shared",
                    uuid, seen));
  }
  Activity activity;
  // A desktop will not go away, so it is neither refused nor waited for beyond the grace.
  const auto desktop_load = [&] {
    activity = monitor_.activity();
    const unsigned utilisation = activity.utilisation.value_or(0);
    return seen.empty() && activity.display && utilisation > kIdleUtilisation
               ? fmt::format("its desktop keeps it {}% busy", utilisation)
               : "";
  };
  seen += outwait(desktop_load, {.grace = options.grace}, log);
  shared_ = !seen.empty();

  std::vector<std::string> notes;
  if (shared_) notes.push_back("the GPU is shared: " + seen);
  if (activity.display) notes.emplace_back("the GPU drives a display");
  if (!activity.computing) {
    notes.push_back("cannot tell whether others use the GPU: " +
                    (monitor_.obstacle().empty() ? "NVML does not list its processes" : monitor_.obstacle()));
  }
  for (const std::string& note : notes) log << "note: " << note << '\n';
  if (options.lock_clocks) {
    clocks_.emplace(uuid, log);
    notes.emplace_back("the clocks were locked");
  }
  notes_ = fmt::format("{}", fmt::join(notes, "; "));
}

std::string MachineClaim::look_again(std::ostream& log) const {
  return outwait([&] { return signs_of_use(monitor_.activity()); }, options_, log);
}

}  // namespace fftune
