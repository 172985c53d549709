#include "harness/devices/compiler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <fstream>
#include <vector>

#include "harness/worker/process.hpp"
#include "kernels/source.hpp"
#include "runtime/support/digest.hpp"
#include "runtime/support/failure.hpp"

namespace fftune {
namespace {

using Options = std::vector<std::string>;

constexpr size_t kMaxCachedBytes = size_t{64} << 20;

// Returns what it printed.
std::string run_host_compiler(Options command, const std::string& source) {
  command.insert(command.begin(), "c++");
  const MemoryFile input(source);
  const MemoryFile log;
  const int status =
      Process(command, input.descriptor.get(), log.descriptor.get(), log.descriptor.get()).wait();
  std::string printed = log.read().substr(0, kMaxLogLength);
  if (status == 0) return printed;
  if (printed.find("<stdin>:") != std::string::npos || printed.find("hook::") != std::string::npos)
    throw CompileError(printed);
  throw std::runtime_error(
      fmt::format("a rehearsal needs a working `c++` on the PATH (status {}) {}", status, printed));
}

Options host_options() {
  return {"-std=c++17", "-O1", "-fno-strict-aliasing", "-fPIC", "-shared", "-pipe", "-w"};
}

std::string compile_for_host(const std::string& kernel) {
  const MemoryFile library;
  Options options = host_options();
  options.insert(options.end(), {"-o", library.path, "-x", "c++", "-"});
  run_host_compiler(options, host_source(kernel));
  return library.read();
}

std::string host_key(const std::string& kernel) {
  static const std::string identity = run_host_compiler({"--version"}, "");
  return fmt::format("{}\n{}\n{}", identity, fmt::join(host_options(), " "), host_source(kernel));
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

std::string compile(const std::string& kernel, int architecture, const std::filesystem::path& cache) {
  const bool host = architecture == kHostArchitecture;
  const std::string key = digest(host ? host_key(kernel) : cubin_key(kernel, architecture));
  const std::filesystem::path path = cache / key.substr(0, 2) / key;
  if (auto cached = cache.empty() ? std::nullopt : read_entry(path)) return *cached;

  std::string code = host ? compile_for_host(kernel) : compile_cubin(kernel, architecture);
  if (!cache.empty()) write_entry(path, code);
  return code;
}

}  // namespace fftune
