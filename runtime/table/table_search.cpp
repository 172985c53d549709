#include "runtime/table/table_search.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <iterator>
#include <set>

#include "runtime/support/text.hpp"

namespace fftune {
namespace {

namespace fs = std::filesystem;

void append_table(Entries& entries, const fs::path& path) {
  Entries read = read_table(path);
  std::move(read.begin(), read.end(), std::back_inserter(entries));
}

void append_folder(Entries& entries, const fs::path& folder) {
  std::error_code absent;
  const std::set<fs::path> files(fs::directory_iterator(folder, absent), {});
  for (const fs::path& file : files) {
    if (file.extension() == ".fftune") append_table(entries, file);
  }
}

Entries read_defaults() {
  const char* listed = std::getenv("FFTUNE_PLANS");
  Entries entries = read_search_path(listed ? listed : "");
  if (Dl_info library{}; dladdr(reinterpret_cast<void*>(&default_entries), &library) != 0) {
    append_folder(entries, fs::path(library.dli_fname).parent_path() / "fftune" / "plans");
  }
  return entries;
}

}  // namespace

Entries read_search_path(std::string_view paths) {
  Entries entries;
  for (const std::string_view path : split(paths, ':')) {
    if (path.empty()) continue;
    std::error_code unreadable;
    (fs::is_directory(path, unreadable) ? append_folder : append_table)(entries, path);
  }
  return entries;
}

const Entries& default_entries() {
  static const Entries entries = read_defaults();
  return entries;
}

}  // namespace fftune
