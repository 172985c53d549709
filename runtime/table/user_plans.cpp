#include "runtime/table/user_plans.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "runtime/support/failure.hpp"
#include "runtime/support/files.hpp"
#include "runtime/support/text.hpp"
#include "runtime/table/lookup.hpp"

namespace fftune {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kOnDemand = ".on-demand";
constexpr size_t kBatchesRead = 2;  // so that one that does not apply leaves another

[[noreturn]] void unusable(const std::string& why) { throw Failure(FFTUNE_ERROR_FILE, why); }

// Plans are code, so whoever can write them can act as this user. Empty if nobody else can, or nothing is
// there.
std::string distrust(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  if (status.st_uid != geteuid())
    return path.string() +
           ": it is another user's, and plans are code; set $FFTUNE_USER_PLANS to a folder of your own";
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) == 0) return {};
  return path.string() + ": others can write to it, and plans are code; close it with `chmod go-w`";
}

bool trusted(const fs::path& path, Found& found) {
  const std::string why = distrust(path);
  if (!why.empty()) found.skipped.push_back(why);
  return why.empty();
}

void make_private_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder.parent_path(), error);
  if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    unusable(folder.string() + ": " + (error ? error.message() : std::generic_category().message(errno)) +
             "; set $FFTUNE_USER_PLANS to a folder that you can write");
  }
  if (const std::string why = distrust(folder); !why.empty()) unusable(why);
}

// None where there is no folder to read, or it cannot be trusted.
std::optional<fs::path> readable_folder(Found& found) {
  try {
    const fs::path folder = user_plans_folder();
    return trusted(folder, found) ? std::optional(folder) : std::nullopt;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

std::string room_name(const Workload& workload) {
  return to_string(workload.with_batch(1).value_or(workload));
}

std::string file_name(const Entry& entry) {
  const GpuModel& gpu = entry.gpu;
  constexpr size_t kMaxNameLength = 100;
  std::string name = gpu.name.substr(0, kMaxNameLength);
  std::ranges::replace_if(
      name,
      [](char c) { return !((c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z')); },
      '-');
  const std::string_view source = entry.evidence.rehearsed   ? ".rehearsed"
                                  : entry.evidence.on_demand ? kOnDemand
                                                             : ".tuned";
  return name + "-sm" + std::to_string(gpu.architecture) + "-" + std::to_string(gpu.multiprocessors) + "-" +
         std::to_string(gpu.l2_bytes >> 10) + "K.b" + std::to_string(entry.workload.batch) +
         std::string(source) + (entry.evidence.lean() ? "-lean" : "") + ".fftune";
}

// What is left tells where a plan could be launched, in a fraction of the memory.
Found without_kernels(const fs::path& table) {
  Found found;
  found.try_to_add(table);
  for (Entry& entry : found.entries) {
    entry.pointwise.reset();
    if (!entry.program) continue;
    for (Variant& variant : entry.program->variants) {
      for (Step& step : variant.steps) {
        step.code = step.constants = nullptr;
        step.arguments = std::vector<Argument>();
      }
    }
  }
  return found;
}

}  // namespace

fs::path user_plans_folder() {
  if (const char* named = secure_getenv("FFTUNE_USER_PLANS")) {
    if (*named == '\0') unusable("$FFTUNE_USER_PLANS is empty, which turns the user's plans off");
    return (fs::path(named) / "").parent_path();  // with no slash at its end
  }
  // The XDG specification has a relative path ignored.
  if (const char* data = secure_getenv("XDG_DATA_HOME"); data && *data == '/')
    return fs::path(data) / "fftune/plans";
  const char* home = secure_getenv("HOME");
  if (std::error_code absent; !home || !fs::is_directory(home, absent)) {
    unusable("there is no home folder for the user's plans; set $FFTUNE_USER_PLANS");
  }
  return fs::path(home) / ".local/share/fftune/plans";
}

fs::path make_room_for(const Entry& entry) {
  const fs::path folder = user_plans_folder();
  const fs::path room = folder / room_name(entry.workload);
  make_private_folder(folder);
  make_private_folder(room);
  return room / file_name(entry);
}

fs::path install_user_plans(const Entries& entries) {
  fs::path folder = user_plans_folder();
  make_private_folder(folder);
  for (const Entry& entry : entries) write_atomically(make_room_for(entry), encode_table({entry}));
  return folder;
}

Found read_user_plans(const Workload& workload) {
  Found found;
  const std::optional<fs::path> folder = readable_folder(found);
  if (!folder) return found;
  const fs::path room = *folder / room_name(workload);
  if (!trusted(room, found)) return found;

  std::map<std::string, std::multimap<double, fs::path>> series;  // by all of the name but the batch
  for (fs::path& table : tables_in(room)) {
    const std::string name = table.filename();
    const auto fields = split(name, '.');
    const int64_t batch =
        fields.size() == 4 && fields[1].starts_with('b') ? parse_integer(fields[1].substr(1)).value_or(0) : 0;
    if (batch > 0) {
      series[std::string(fields[0]).append(fields[2])].emplace(batch_distance(batch, workload.batch),
                                                               std::move(table));
    } else {
      series[name].emplace(1, std::move(table));
    }
  }
  for (const auto& [name, tables] : series) {
    size_t read = 0;
    for (const auto& [distance, table] : tables) {
      if (found.try_to_add(table) && ++read == kBatchesRead) break;
    }
  }
  return found;
}

Found read_all_user_plans() {
  Found found;
  const std::optional<fs::path> folder = readable_folder(found);
  if (!folder) return found;
  for (const fs::path& room : files_in(*folder)) {
    if (room.extension() == ".fftune") {
      found.skipped.push_back(room.string() +
                              ": it lies outside a workload's subfolder; name it in $FFTUNE_PLANS, or add "
                              "its plans with `fftune export --install`");
    } else if (trusted(room, found)) {
      for (const fs::path& table : tables_in(room)) found.add(without_kernels(table));
    }
  }
  return found;
}

int clear_plans_on_demand() {
  int plans = 0;
  for (const fs::path& room : files_in(user_plans_folder())) {
    const std::string name = room.filename();
    if (!known_workload(name.substr(0, std::min(name.find("-fields"), name.find("-code"))))) continue;
    for (const fs::path& file : files_in(room)) {
      if (file.filename().native().find(kOnDemand) == std::string::npos) continue;
      if (fs::remove(file) && file.extension() == ".fftune") ++plans;
    }
    rmdir(room.c_str());  // unless it still holds something
  }
  return plans;
}

}  // namespace fftune
