#pragma once

#include <dlfcn.h>

#include <initializer_list>
#include <string>

#include "runtime/support/failure.hpp"

// Declares a member named after a C function, bound to that function in the SharedLibrary `library`.
// The extra expansion follows headers that rename a function to a versioned symbol.
#define FFTUNE_STRINGIFY(name) #name
#define FFTUNE_IMPORT(name) \
  decltype(&::name) const name = library.function<decltype(&::name)>(FFTUNE_STRINGIFY(name))

namespace fftune {

// Of the library or program that holds an address. Empty if none does.
inline std::string file_of(const void* address) {
  Dl_info library{};
  return address && dladdr(address, &library) != 0 ? library.dli_fname : "";
}

// A library that fftune can start without. It stays loaded for the life of the process.
class SharedLibrary {
 public:
  // Takes the first of `names` that the process already holds, or else the first that loads.
  SharedLibrary(std::initializer_list<const char*> names, fftune_status status_if_absent) {
    for (const int mode : {RTLD_NOLOAD, 0}) {
      for (const char* name : names) {
        handle_ = dlopen(name, RTLD_NOW | mode);
        if (handle_) return;
      }
    }
    const char* cause = dlerror();
    throw Failure(status_if_absent,
                  std::string("cannot load ") + *names.begin() + ": " + (cause ? cause : ""));
  }

  // A library that stands in for another exports `void* name(void)`, which gives that one's dlopen handle.
  SharedLibrary behind_stand_in(const char* name) const {
    SharedLibrary real = *this;
    if (void* reveal = dlsym(handle_, name)) real.handle_ = reinterpret_cast<void* (*)()>(reveal)();
    if (!real.handle_) throw Failure(FFTUNE_ERROR_NO_PLAN, std::string(name) + " found no library");
    return real;
  }

  template <class Pointer>
  Pointer function(const char* name) const {
    void* address = dlsym(handle_, name);
    if (!address) throw Failure(FFTUNE_ERROR_CUDA, std::string(name) + " is missing; the library is too old");
    return reinterpret_cast<Pointer>(address);
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace fftune
