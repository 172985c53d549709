#include "tuner/commands/files/inspect.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <ostream>

#include "kernels/staleness.hpp"
#include "runtime/support/digest.hpp"
#include "runtime/support/text.hpp"
#include "runtime/table/table.hpp"

namespace fftune {
namespace {

constexpr int kListingVersion = 1;

const char* basis(const Evidence& evidence) { return evidence.rehearsed ? "rehearsed" : "measured"; }
bool timed(const Evidence& evidence) { return !evidence.rehearsed && evidence.time_us > 0; }

const char* engine(const Entry& entry) {
  if (!entry.unknown.empty()) return "unknown";
  return entry.program ? "fftune" : "cufft";
}

void print_entry(const Entry& entry, std::ostream& out) {
  const Evidence& evidence = entry.evidence;
  const auto fact = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) out << fmt::format("  {:<10} {}\n", name, value);
  };
  out << fmt::format("\n{} on {}\n", entry.name(), to_string(entry.gpu));
  fact("status", fmt::format("{}{}", basis(evidence), evidence.stale ? ", stale" : ""));
  fact("marks", evidence.marks);
  fact("engine", engine(entry));
  if (!entry.unknown.empty()) fact("needs", "a newer fftune, which knows " + entry.unknown);
  fact("hooks", std::string(entry.workload.code.text()));
  fact("recipe", evidence.recipe);
  fact("note", evidence.note);
  if (timed(evidence)) {
    fact("tuning", fmt::format("{:.2f} us {}, beside cuFFT's {:.2f} us", evidence.time_us, evidence.objective,
                               evidence.cufft_us));
  }
  if (entry.program) fact("error", fmt::format("{:.1e}", evidence.error));
  fact("source", evidence.source_digest);
  fact("compiler", evidence.compiler);
  fact("driver", evidence.driver);
  fact("cufft", evidence.cufft);
  if (!entry.program) return;
  fact("workspace", fmt::format("{} bytes per batch item", entry.program->workspace_per_item));
  for (const Variant& variant : entry.program->variants) {
    fact("variant", fmt::format("input aligned to {} bytes, output to {}", variant.alignments[kInput],
                                variant.alignments[kOutput]));
    for (const Step& step : variant.steps) {
      fact("  kernel", fmt::format("{}: {} blocks of {} threads, {} bytes shared", digest(*step.code),
                                   step.blocks(entry.workload.batch), step.threads, step.shared_bytes));
    }
  }
}

nlohmann::json describe(const Entry& entry) {
  using nlohmann::json;
  const Evidence& evidence = entry.evidence;
  json variants = json::array();
  for (const Variant& variant : entry.program.value_or(Program{}).variants) {
    json kernels = json::array();
    for (const Step& step : variant.steps) {
      kernels.push_back({{"digest", digest(*step.code)},
                         {"blocks", step.blocks(entry.workload.batch)},
                         {"threads", step.threads},
                         {"shared_bytes", step.shared_bytes}});
    }
    variants.push_back({{"input_alignment", variant.alignments[kInput]},
                        {"output_alignment", variant.alignments[kOutput]},
                        {"kernels", kernels}});
  }
  json listed{{"workload", entry.name()},
              {"gpu", entry.gpu},
              {"status", basis(evidence)},
              {"stale", evidence.stale},
              {"marks", evidence.marks},
              {"engine", engine(entry)},
              {"objective", evidence.objective},
              {"recipe", evidence.recipe},
              {"note", evidence.note},
              {"time_us", timed(evidence) ? json(evidence.time_us) : json()},
              {"cufft_us", timed(evidence) ? json(evidence.cufft_us) : json()},
              {"error", entry.program ? json(evidence.error) : json()},
              {"source_digest", evidence.source_digest},
              {"compiler", evidence.compiler},
              {"driver", evidence.driver},
              {"cufft", evidence.cufft},
              {"variants", variants}};
  if (entry.workload.code) listed["hooks"] = json::parse(entry.workload.code.text());
  return listed;
}

}  // namespace

void run_inspect(const std::filesystem::path& table, bool json, std::ostream& out) {
  Entries entries = read_table(table);
  for (Entry& entry : entries) {
    if (entry.unknown.empty()) entry.evidence.stale = is_stale(entry);
  }
  if (json) {
    nlohmann::json listing{{"version", kListingVersion}, {"entries", nlohmann::json::array()}};
    for (const Entry& entry : entries) listing["entries"].push_back(describe(entry));
    out << listing.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
    return;
  }
  out << counted(entries.size(), "entry", "entries") << '\n';
  for (const Entry& entry : entries) print_entry(entry, out);
}

}  // namespace fftune
