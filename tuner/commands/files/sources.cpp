#include <fmt/format.h>

#include <ostream>
#include <regex>

#include "kernels/source.hpp"
#include "kernels/staleness.hpp"
#include "runtime/support/failure.hpp"
#include "runtime/support/files.hpp"
#include "runtime/support/text.hpp"
#include "tuner/commands/files/inspect.hpp"

namespace fftune {
namespace {

// Both keep a table's text from being taken for a path or for code.
std::string in_file_name(const std::string& text) {
  return std::regex_replace(text, std::regex("[^A-Za-z0-9]+"), "-");
}
std::string in_comment(const std::string& text) {
  return std::regex_replace(text, std::regex("[^ -~]|\\\\"), " ");
}

std::string heading(const Entry& entry, const Step& step, size_t pass, size_t passes) {
  return fmt::format(
      "// {} on {}, pass {} of {}\n// {}\n// {} blocks of {} threads, {} bytes of shared memory\n",
      entry.name(), in_comment(to_string(entry.gpu)), pass + 1, passes, in_comment(entry.evidence.recipe),
      step.blocks(entry.workload.batch), step.threads, step.shared_bytes);
}

int write_kernels(const Entry& entry, const std::filesystem::path& folder) {
  const Draft draft = redraft(entry);
  const char* warning =
      is_stale(entry) ? "// Stale: the table's cubin was built from other source than this.\n" : "";
  const size_t passes = draft.program.variants.front().steps.size();
  int written = 0;
  for (size_t k = 0; k < draft.kernels.size(); ++k) {
    const size_t pass = k % passes;
    if (k >= passes && draft.kernels[k] == draft.kernels[pass]) continue;
    write_atomically(folder / fmt::format("{}.pass{}{}.{}.cu", entry.name(), pass + 1,
                                          k < passes ? "" : "-unaligned", in_file_name(entry.gpu.name)),
                     heading(entry, draft.program.variants[k / passes].steps[pass], pass, passes) + warning +
                         "\n" + gpu_source(draft.kernels[k]));
    ++written;
  }
  return written;
}

}  // namespace

int write_sources(const std::filesystem::path& table, const std::filesystem::path& folder,
                  std::ostream& log) {
  const Entries entries = read_table(table);
  std::filesystem::create_directories(folder);
  int written = 0;
  int code = 0;
  for (const Entry& entry : entries) {
    if (!entry.program) {
      log << fmt::format("left out {}: {}\n", entry.name(),
                         entry.unknown.empty() ? "cuFFT runs it" : "it needs a newer fftune");
      continue;
    }
    try {
      written += write_kernels(entry, folder);
    } catch (const Failure& failure) {
      log << fmt::format("left out {}: {}\n", entry.name(), failure.what());
      code = 1;
    }
  }
  log << fmt::format("wrote {} into {}\n", counted(written, "kernel"), folder.string());
  return code;
}

}  // namespace fftune
