#include "reports/report.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <iostream>

#include "plans_db/storage/schema.hpp"
#include "reports/formats/formats.hpp"
#include "runtime/support/failure.hpp"
#include "runtime/support/files.hpp"

namespace fftune {
namespace {

using namespace reports;

struct Format {
  std::string_view name;
  std::string (*render)(const Findings&);
};

constexpr std::array kFormats{Format{"text", to_text}, Format{"markdown", to_markdown}, Format{"csv", to_csv},
                              Format{"json", to_json}, Format{"html", to_html}};

std::string format_of(const ReportOptions& options) {
  if (!options.format.empty()) return options.format;
  std::string extension = options.output.value_or("").extension();
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  if (extension == ".md") return "markdown";
  if (extension == ".htm") return "html";
  for (const Format& format : kFormats) {
    if (extension == "." + std::string(format.name)) return extension.substr(1);
  }
  return "text";
}

}  // namespace

int run_report(const ReportOptions& options, std::ostream& out) {
  const auto* format = std::ranges::find(kFormats, format_of(options), &Format::name);
  if (format == kFormats.end()) {
    refuse("the format is '" + options.format + "'; use text, markdown, csv, json or html");
  }
  if (options.fail_on_regression && !options.compare) refuse("--fail-on-regression needs --compare OTHER");
  if (options.output) require_no_database(*options.output, "report");

  const auto read = [&](const std::filesystem::path& path) {
    const Store store(path, Store::Access::read);
    for (const std::string& name : store.unknown_workloads())
      std::cerr << "left out " << name << ": it needs a newer fftune\n";
    return summarise(store, options.is_stale);
  };
  Findings findings{.database = std::filesystem::absolute(options.db), .gpus = read(options.db)};
  if (options.compare) findings.comparisons = compare(findings.gpus, read(*options.compare));
  const auto comparisons = findings.comparisons.value_or(std::vector<Comparison>{});
  if (options.fail_on_regression && std::ranges::none_of(comparisons, &Comparison::can_regress)) {
    refuse(options.compare->string() + ": no bench figures to judge " + options.db.string() +
           " against; run `fftune bench` for both");
  }

  const std::string text = format->render(findings);
  if (options.output) {
    write_atomically(*options.output, text);
  } else {
    out << text;
  }
  return options.fail_on_regression && std::ranges::any_of(comparisons, &Comparison::regressed) ? 1 : 0;
}

}  // namespace fftune
