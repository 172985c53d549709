// The drop-in holds the soname of cuFFT 12, so the loader never looks for that library. We look as it would.
#include "dropin/exports/real_cufft.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "runtime/support/failure.hpp"
#include "runtime/support/files.hpp"
#include "runtime/support/shared_library.hpp"
#include "runtime/support/text.hpp"

namespace fftune {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

constexpr const char* kSoname = "libcufft.so.12";
constexpr size_t kMaxCacheBytes = size_t{64} << 20;

std::string own_file() { return file_of(reinterpret_cast<void*>(&real_cufft)); }

// What was preloaded before us is left out: if that has cuFFT's functions, it may be calling ours.
Paths libraries_after_us() {
  Paths files;
  const auto add = [](dl_phdr_info* library, size_t, void* list) {
    static_cast<Paths*>(list)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &files);
  const auto us = std::ranges::find(files, fs::path(own_file()));
  return {us == files.end() ? us : us + 1, files.end()};
}

// RPATH, LD_LIBRARY_PATH, RUNPATH and the system's folders.
void add_search_path(void* library, Paths& folders) {
  Dl_serinfo size{};
  if (!library || dlinfo(library, RTLD_DI_SERINFOSIZE, &size) != 0) return;
  std::vector<Dl_serinfo> path(size.dls_size / sizeof size + 1, size);
  if (dlinfo(library, RTLD_DI_SERINFO, path.data()) != 0) return;
  const Dl_serpath* entries = path[0].dls_serpath;
  for (unsigned i = 0; i < size.dls_cnt; ++i) folders.emplace_back(entries[i].dls_name);
}

void add_wheel_beside(const fs::path& library, Paths& folders) {
  const size_t end = library.native().rfind("-packages/");
  if (end == std::string::npos) return;
  const fs::path folder = library.native().substr(0, end) + "-packages/nvidia/cu13/lib";
  if (std::ranges::find(folders, folder) == folders.end()) folders.push_back(folder);
}

// The loader's cache holds its paths as plain strings.
void add_cached(Paths& folders) {
  try {
    const std::string cache = read_file("/etc/ld.so.cache", kMaxCacheBytes);
    for (const std::string_view text : split(cache, '\0')) {
      if (text.starts_with('/') && text.ends_with(kSoname)) folders.push_back(fs::path(text).parent_path());
    }
  } catch (const Failure&) {
    return;  // not every system has one
  }
}

void* open_unless_stand_in(const fs::path& file) {
  void* library = dlopen(file.c_str(), RTLD_LAZY);
  return library && !dlsym(library, "fftune_real_cufft") ? library : nullptr;
}

void* find_cufft() {
  if (const std::string named = environment("FFTUNE_CUFFT"); !named.empty())
    return open_unless_stand_in(named);
  const Paths loaded = libraries_after_us();
  Paths folders;
  for (const fs::path& file : loaded) {
    void* library = dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (!library) continue;
    // It is a cuFFT of any name, or is linked to one, or to us.
    const std::string provider = file_of(dlsym(library, "cufftDestroy"));
    void* real = provider.empty() ? nullptr : open_unless_stand_in(provider);
    if (!real && !provider.empty()) add_search_path(library, folders);
    dlclose(library);
    if (real) return real;
  }
  for (const fs::path& file : loaded) add_wheel_beside(file, folders);
  add_search_path(dlopen(nullptr, RTLD_LAZY), folders);
  add_cached(folders);
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const char* toolkit = std::getenv(variable)) folders.push_back(fs::path(toolkit) / "lib64");
  }
  add_search_path(dlopen(own_file().c_str(), RTLD_LAZY | RTLD_NOLOAD), folders);
  for (const fs::path& folder : folders) {
    if (void* real = open_unless_stand_in(folder / kSoname)) return real;
  }
  return nullptr;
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
    dlerror();  // or the program would take our failed attempts for its own
    return found;
  }();
  return library;
}

}  // namespace fftune
