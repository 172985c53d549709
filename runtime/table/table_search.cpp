#include "runtime/table/table_search.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <mutex>

#include "runtime/support/failure.hpp"
#include "runtime/support/files.hpp"
#include "runtime/support/shared_library.hpp"
#include "runtime/support/text.hpp"
#include "runtime/table/lookup.hpp"
#include "runtime/table/user_plans.hpp"

namespace fftune {
namespace {

namespace fs = std::filesystem;

// Copying a whole table into memory would take longer than all the rest of a first plan.
class MappedFile {
 public:
  explicit MappedFile(const fs::path& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status{};
    if (file && fstat(file.get(), &status) == 0) {
      size_ = status.st_size;
      data_ = size_ == 0 ? nullptr : mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.get(), 0);
    }
    if (data_ == MAP_FAILED) refuse_file(path, std::generic_category().message(errno));
  }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile() { munmap(data_, size_); }

  std::string_view bytes() const { return {static_cast<const char*>(data_), size_}; }

 private:
  void* data_ = MAP_FAILED;
  size_t size_ = 0;
};

// KIND-PRECISION-SHAPE, with which the name of every batch starts.
std::string name_prefix(const Workload& workload) {
  const std::string name = to_string(workload);
  const std::string_view shape = split(name, '-').at(2);
  return {name.data(), shape.data() + shape.size()};
}

// The installed tables are large, and a process needs little of them.
Entries installed_excerpt(const fs::path& table, const std::string& prefix) {
  static std::mutex mutex;
  static std::map<std::pair<fs::path, std::string>, Entries> excerpts;
  const std::scoped_lock lock(mutex);
  if (const auto known = excerpts.find({table, prefix}); known != excerpts.end()) return known->second;
  // Most new shapes are in no table, and mapping one anew would cost a third as much as cuFFT's planning.
  static std::map<fs::path, MappedFile> files;
  Entries entries = decode_table(files.try_emplace(table, table).first->second.bytes(), table, prefix);
  return entries.empty() ? entries : excerpts[{table, prefix}] = std::move(entries);
}

const Found& listed_entries() {
  static const Found listed = read_search_path(environment("FFTUNE_PLANS"));
  return listed;
}

}  // namespace

void Found::add(Entries more) { std::ranges::move(more, std::back_inserter(entries)); }

void Found::add(Found more) {
  add(std::move(more.entries));
  std::ranges::move(more.skipped, std::back_inserter(skipped));
}

bool Found::try_to_add(const fs::path& table) {
  try {
    add(read_table(table));
    return true;
  } catch (const Failure& failure) {
    skipped.emplace_back(failure.what());
    return false;
  }
}

std::vector<fs::path> files_in(const fs::path& folder, std::string_view ending) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator file(folder, error); !error && file != end(file); file.increment(error)) {
    if (file->path().native().ends_with(ending)) files.push_back(file->path());
  }
  std::ranges::sort(files, {}, &fs::path::native);
  return files;
}

Found read_search_path(std::string_view paths) {
  Found found;
  for (const std::string_view path : split(paths, ':')) {
    if (std::error_code unreadable; fs::is_directory(path, unreadable)) {
      for (const fs::path& table : tables_in(path)) found.try_to_add(table);
    } else if (!path.empty()) {
      found.add(read_table(path));
    }
  }
  return found;
}

const fs::path& private_folder() {
  static const fs::path folder = [] {
    constexpr const char* kLibrary = "libfftune.so.0";
    fs::path file = file_of(reinterpret_cast<void*>(&private_folder));
    // The command, for one, has this code linked in, and loads libfftune from its own search path.
    if (!file.filename().native().starts_with("libfftune.so")) {
      if (void* library = dlopen(kLibrary, RTLD_LAZY)) file = file_of(dlsym(library, "fftune_plan_create"));
    }
    return file.parent_path() / "fftune";
  }();
  return folder;
}

Found default_entries(const Workload& workload, bool with_plans_on_demand, const GpuModel& gpu) {
  Found found{.skipped = listed_entries().skipped};
  found.add(entries_about(workload, listed_entries().entries));
  Found own = read_user_plans(workload);
  if (!with_plans_on_demand)
    std::erase_if(own.entries, [](const Entry& entry) { return entry.evidence.on_demand; });
  found.add(std::move(own));
  const auto unbeatable = [&](const Entry& entry) {
    return entry.workload == workload && entry.gpu == gpu && entry.program && !entry.evidence.rehearsed &&
           !entry.evidence.on_demand;
  };
  static const std::vector<fs::path> installed = tables_in(private_folder() / "plans");
  for (const fs::path& table : installed) {
    try {
      const Entries entries = installed_excerpt(table, name_prefix(workload));
      found.add(entries);
      if (std::ranges::any_of(entries, unbeatable)) break;
    } catch (const Failure& failure) {
      found.skipped.emplace_back(failure.what());
    }
  }
  return found;
}

Found every_default_entry() {
  Found found = listed_entries();
  found.add(read_all_user_plans());
  for (const fs::path& table : tables_in(private_folder() / "plans")) found.try_to_add(table);
  return found;
}

}  // namespace fftune
