#include "reports/document/guidance.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace fftune::reports {
namespace {

using Tone = Paragraph::Tone;

// By a mean's protocol or baseline.
constexpr std::array<std::pair<std::string_view, const char*>, 7> kTerms{{
    {"warm", "Warm: repeated calls on the same buffers, in a CUDA graph, kept from overlapping."},
    {"chained", "Chained: the same calls back to back, so that one may start as the last one ends."},
    {"cold", "Cold: as warm, but each call finds none of its data in the L2 cache."},
    {"span",
     "Span: one plain call after a flush of L2, from its first kernel's start to its last one's end."},
    {"eager", "Eager: wall time per plain call, the host's share included."},
    {"cufft_bare",
     "Bare c2r: cuFFT's c2r destroys its input, and ours does not. So cuFFT is timed with a copy "
     "that preserves the input, and bare without it."},
    {"fallback", "Fallback: cuFFT as fftune runs it for a workload that has no plan."},
}};

}  // namespace

std::string shell_word(const std::string& text) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-";
  if (text.find_first_not_of(kPlain) == std::string::npos) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + "'";
}

std::vector<Block> usage(const GpuSummary& summary, const std::string& database) {
  const auto has_plan = [](const Row& row) { return row.status == "tuned"; };
  if (std::ranges::none_of(summary.rows, has_plan)) return {};
  const std::string command = "fftune export --db " + shell_word(database);
  std::vector<Block> blocks{
      Heading{3, "Use the plans"},
      Paragraph{"This puts them where all your programs that use fftune find them:"},
      Paragraph{command + " --install", Tone::command},
      Paragraph{"Or write a table, to ship or to keep apart, and name it in a program's environment:"},
      Paragraph{command + " -o plans.fftune\nexport FFTUNE_PLANS=\"$PWD/plans.fftune\"", Tone::command}};
  if (std::ranges::any_of(summary.rows, [&](const Row& row) { return has_plan(row) && row.marked; })) {
    blocks.emplace_back(
        Paragraph{"Some plans are from a marked run, and are left out unless you add --include-marked.",
                  Tone::warning});
  }
  return blocks;
}

std::vector<Block> definitions(const GpuSummary& summary) {
  std::vector<Block> blocks;
  for (const auto& term : kTerms) {
    const auto uses = [&](const Mean& mean) {
      return mean.protocol == term.first || mean.baseline == term.first;
    };
    if (std::ranges::any_of(summary.means, uses)) blocks.emplace_back(Paragraph{term.second});
  }
  return blocks;
}

}  // namespace fftune::reports
