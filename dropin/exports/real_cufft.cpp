// The drop-in holds the sonames of cuFFT 11 and 12, so the loader never looks for either. We look as it
// would.
#include "dropin/exports/real_cufft.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "dropin/exports/loaded_objects.hpp"
#include "dropin/exports/own_definitions.hpp"
#include "runtime/support/failure.hpp"
#include "runtime/support/files.hpp"
#include "runtime/support/nvidia_libraries.hpp"
#include "runtime/support/text.hpp"

namespace fftune {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;
using Library = std::unique_ptr<void, int (*)(void*)>;

constexpr const char* kSoname12 = "libcufft.so.12";
constexpr const char* kSoname11 = "libcufft.so.11";
constexpr size_t kMaxCacheBytes = size_t{64} << 20;

std::string own_file() { return file_of(reinterpret_cast<void*>(&real_cufft)); }

// Null unless it is loaded. The empty name is the program's.
Library held(const std::string& file) {
  return {dlopen(file.empty() ? nullptr : file.c_str(), RTLD_LAZY | RTLD_NOLOAD), dlclose};
}

bool is_named_as_cufft(const fs::path& file) { return file.filename().native().starts_with("libcufft"); }

// The program, and the libraries after us. What was preloaded before us is left out: if that has cuFFT's
// functions, it may be calling ours. So are our own two libraries.
std::vector<LoadedObject> callers() {
  std::vector<LoadedObject> objects = loaded_objects();
  const auto us = std::ranges::find(objects, own_file(), &LoadedObject::file);
  objects.erase(objects.begin() + 1, us == objects.end() ? us : us + 1);
  std::erase_if(objects,
                [](const LoadedObject& object) { return object.file.ends_with("libfftune-dropin-11.so"); });
  return objects;
}

// RPATH, LD_LIBRARY_PATH, RUNPATH and the system's folders.
void add_search_path(const std::string& file, Paths& folders) {
  const Library library = held(file);
  Dl_serinfo size{};
  if (!library || dlinfo(library.get(), RTLD_DI_SERINFOSIZE, &size) != 0) return;
  std::vector<Dl_serinfo> path(size.dls_size / sizeof size + 1, size);
  if (dlinfo(library.get(), RTLD_DI_SERINFO, path.data()) != 0) return;
  const Dl_serpath* entries = path[0].dls_serpath;
  for (unsigned i = 0; i < size.dls_cnt; ++i) folders.emplace_back(entries[i].dls_name);
}

// The loader's cache holds its paths as plain strings.
void add_cached(Paths& folders) {
  try {
    const std::string cache = read_file("/etc/ld.so.cache", kMaxCacheBytes);
    for (const std::string_view text : split(cache, '\0')) {
      if (text.starts_with('/') && (text.ends_with(kSoname12) || text.ends_with(kSoname11)))
        folders.push_back(fs::path(text).parent_path());
    }
  } catch (const Failure&) {
    return;  // not every system has one
  }
}

void* open_unless_stand_in(const fs::path& file) {
  void* library = dlopen(file.c_str(), RTLD_LAZY);
  return library && !dlsym(library, "fftune_real_cufft") ? library : nullptr;
}

// The cuFFTs whose functions the objects can reach: of any name, or else inside another library. One that
// only its own library uses is not for us.
void* loaded_cufft(const std::vector<LoadedObject>& objects, bool embedded) {
  for (const LoadedObject& object : objects) {
    const Library library = held(object.file);
    if (!library) continue;
    const std::string provider =
        file_of(dlsym(object.file.empty() ? RTLD_NEXT : library.get(), "cufftDestroy"));
    if (provider.empty() || is_named_as_cufft(provider) == embedded || (embedded && provider == object.file))
      continue;
    if (void* real = open_unless_stand_in(provider)) return real;
  }
  return nullptr;
}

// Where the loader or Python's finders would look, after the folders of those who are linked to cuFFT.
void add_usual_folders(const std::vector<LoadedObject>& objects, Paths& folders) {
  const Paths copies = copies_of(kCufftLibrary, surroundings_of_process());
  const auto by_loader = std::ranges::find_if_not(copies, &fs::path::has_parent_path);
  for (const fs::path& copy : std::span(copies.begin(), by_loader)) folders.push_back(copy.parent_path());
  add_search_path("", folders);
  add_cached(folders);
  for (const LoadedObject& object : objects) add_search_path(object.file, folders);  // any may have opened us
  add_search_path(own_file(), folders);
  for (const fs::path& copy : copies) {
    if (copy.has_parent_path()) folders.push_back(copy.parent_path());
  }
}

void* open_first(const Paths& folders, const std::vector<std::string>& sonames) {
  std::set<fs::path> tried;
  for (const fs::path& folder : folders) {
    if (!tried.insert(folder).second) continue;
    for (const std::string& soname : sonames) {
      if (void* real = open_unless_stand_in(folder / soname)) return real;
    }
  }
  return nullptr;
}

void* find_cufft() {
  if (const std::string named = environment("FFTUNE_CUFFT"); !named.empty())
    return open_unless_stand_in(named);
  const std::vector<LoadedObject> objects = callers();
  if (void* real = loaded_cufft(objects, /*embedded=*/false)) return real;
  std::vector<std::string> linked;
  Paths folders;
  for (const LoadedObject& object : objects) {
    for (const std::string& name : object.needed) {
      if (name != kSoname12 && name != kSoname11) continue;
      linked.push_back(name);
      add_search_path(object.file, folders);
    }
  }
  if (void* real = linked.empty() ? loaded_cufft(objects, /*embedded=*/true) : nullptr) return real;
  add_usual_folders(objects, folders);
  if (void* real = open_first(folders, linked)) return real;
  return open_first(folders, {kSoname12, kSoname11});
}

}  // namespace

void* real_cufft() {
  static void* const library = [] {
    void* found = find_cufft();
    if (!found) {
      std::fputs(
          "fftune: cannot load the program's cuFFT, so its calls will fail; set FFTUNE_CUFFT to the full "
          "path "
          "of that library\n",
          stderr);
    }
    if (found) keep_own_definitions(dlsym(found, "cufftDestroy"));  // even under gprof
    dlerror();  // or the program would take our failed attempts for its own
    return found;
  }();
  return library;
}

bool real_cufft_is_embedded() {
  return real_cufft() && !is_named_as_cufft(file_of(dlsym(real_cufft(), "cufftDestroy")));
}

}  // namespace fftune
