#include "harness/compiler.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <nvrtc.h>
#include <unistd.h>

#include <fstream>
#include <regex>
#include <vector>

#include "harness/process.hpp"
#include "kernels/source.hpp"
#include "runtime/digest.hpp"
#include "runtime/failure.hpp"

namespace fftune {
namespace {

using Options = std::vector<std::string>;

constexpr size_t kMaxCachedBytes = size_t{64} << 20;
constexpr size_t kMaxLogLength = 2000;

// NVRTC opens this library by name alone, which fails for a toolkit outside the loader's path.
void* load_nvrtc_builtins() {
  int major = 0;
  int minor = 0;
  Dl_info nvrtc{};
  if (nvrtcVersion(&major, &minor) != NVRTC_SUCCESS ||
      !dladdr(reinterpret_cast<void*>(&nvrtcVersion), &nvrtc))
    return nullptr;
  const std::string name = fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
  return dlopen(std::filesystem::path(nvrtc.dli_fname).replace_filename(name).c_str(), RTLD_LAZY);
}

class NvrtcProgram {
 public:
  NvrtcProgram(const std::string& source, const Options& options) {
    [[maybe_unused]] static void* const builtins = load_nvrtc_builtins();
    check(nvrtcCreateProgram(&handle_.program, source.c_str(), "pass.cu", 0, nullptr, nullptr));
    std::vector<const char*> words;
    for (const std::string& option : options) words.push_back(option.c_str());
    const nvrtcResult status =
        nvrtcCompileProgram(handle_.program, static_cast<int>(words.size()), words.data());
    if (status == NVRTC_SUCCESS) return;
    std::string log = output(nvrtcGetProgramLogSize, nvrtcGetProgramLog);
    log.resize(std::min(log.find('\0'), kMaxLogLength));
    if (status == NVRTC_ERROR_COMPILATION) throw CompileError(log);
    throw std::runtime_error(fmt::format("NVRTC failed: {}: {}", nvrtcGetErrorString(status), log));
  }

  std::string output(decltype(&nvrtcGetCUBINSize) measure, decltype(&nvrtcGetCUBIN) copy) const {
    size_t size = 0;
    check(measure(handle_.program, &size));
    std::string bytes(size, '\0');
    check(copy(handle_.program, bytes.data()));
    return bytes;
  }

 private:
  static void check(nvrtcResult status) {
    if (status != NVRTC_SUCCESS)
      throw std::runtime_error(fmt::format("NVRTC failed: {}", nvrtcGetErrorString(status)));
  }

  struct Handle {
    nvrtcProgram program = nullptr;
    ~Handle() { nvrtcDestroyProgram(&program); }
  } handle_;
};

// Returns what it printed.
std::string run_host_compiler(Options command, const std::string& source) {
  command.insert(command.begin(), "c++");
  const MemoryFile input(source);
  const MemoryFile log;
  const int status =
      Process(command, input.descriptor.get(), log.descriptor.get(), log.descriptor.get()).wait();
  std::string printed = log.read().substr(0, kMaxLogLength);
  if (status == 0) return printed;
  if (printed.find("<stdin>:") != std::string::npos) throw CompileError(printed);
  throw std::runtime_error(
      fmt::format("a rehearsal needs a working `c++` on the PATH (status {}) {}", status, printed));
}

std::string compile_for_host(const std::string& source, Options options) {
  const MemoryFile library;
  options.insert(options.end(), {"-o", library.path, "-x", "c++", "-"});
  run_host_compiler(options, source);
  return library.read();
}

const std::string& host_identity() {
  static const std::string identity = run_host_compiler({"--version"}, "");
  return identity;
}

// An entry is the digest of its code, then the code.
std::optional<std::string> read_entry(const std::filesystem::path& path) {
  try {
    const std::string entry = read_file(path, kMaxCachedBytes);
    std::string code = entry.substr(std::min(kDigestLength, entry.size()));
    if (entry.starts_with(digest(code))) return code;
    return std::nullopt;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

// A write that fails or is cut short costs a compilation later, and no more.
void write_entry(const std::filesystem::path& path, const std::string& code) {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  std::ofstream(path, std::ios::binary) << digest(code) << code;
}

}  // namespace

const std::string& nvrtc_identity() {
  static const std::string identity = [] {
    const std::string ptx = NvrtcProgram("", {}).output(nvrtcGetPTXSize, nvrtcGetPTX);
    std::smatch version;
    if (!std::regex_search(ptx, version, std::regex(R"(, V(\d+\.\d+\.\d+))"))) {
      throw std::runtime_error("NVRTC does not state its version in the PTX it writes");
    }
    return "NVRTC " + version.str(1);
  }();
  return identity;
}

std::string compile(const std::string& source, int architecture, const std::filesystem::path& cache) {
  const bool host = architecture == kHostArchitecture;
  const std::string unit = host ? host_source(source) : gpu_source(source);
  const Options options =
      host ? Options{"-std=c++17", "-O1", "-fno-strict-aliasing", "-fPIC", "-shared", "-pipe", "-w"}
           : Options{"-std=c++17", "--minimal", "-w", fmt::format("-arch=sm_{}", architecture)};
  const std::string key = digest(
      fmt::format("{}\n{}\n{}", host ? host_identity() : nvrtc_identity(), fmt::join(options, " "), unit));
  const std::filesystem::path path = cache / key.substr(0, 2) / key;
  if (auto cached = cache.empty() ? std::nullopt : read_entry(path)) return *cached;

  std::string code = host ? compile_for_host(unit, options)
                          : NvrtcProgram(unit, options).output(nvrtcGetCUBINSize, nvrtcGetCUBIN);
  if (!cache.empty()) write_entry(path, code);
  return code;
}

}  // namespace fftune
