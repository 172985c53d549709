#include <fmt/format.h>

#include <array>
#include <span>
#include <utility>

#include "reports/document/document.hpp"

namespace fftune::reports {
namespace {

// The policy is a second line of defence: whatever a label holds, the page runs and fetches nothing.
constexpr const char* kHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>fftune report</title>
<style>
:root { color-scheme: light dark; --paper: #fff; --ink: #1c2128; --line: #d8dee4; --alert: #fff1d6; }
@media (prefers-color-scheme: dark) {
  :root { --paper: #14181d; --ink: #e3e8ee; --line: #343c46; --alert: #46340f; }
}
body { max-width: 84rem; margin: 0 auto; padding: 1rem; background: var(--paper); color: var(--ink);
       font: 15px/1.45 system-ui, sans-serif; }
h1 { margin: 0; font-size: 1rem; opacity: .7; }
h2 { margin: 1.5rem 0 .5rem; font-size: 1.3rem; }
h3 { margin: 2rem 0 0; }
details { margin-top: 1rem; }
summary { cursor: pointer; }
summary h3 { display: inline; }
h2, p { overflow-wrap: anywhere; }
p { max-width: 52rem; margin: .5rem 0; }
.headline { margin: 0; font-size: clamp(1.7rem, 6vw, 2.6rem); font-weight: 700; }
.warning { padding: .5rem .75rem; border-left: 4px solid #e69f00; background: var(--alert); }
.command { padding: .5rem .75rem; border: 1px solid var(--line); font: .87rem/1.5 monospace;
           white-space: pre-wrap; }
.scroll { margin: 1rem 0; overflow-x: auto; }
table { border-collapse: collapse; font-size: .87rem; font-variant-numeric: tabular-nums; }
tr { background: var(--paper); }
tr.stands-out { background: var(--alert); }
tr.stands-out .names { font-weight: 600; }
th, td { padding: .25rem .6rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top;
         white-space: nowrap; }
tr > :first-child { position: sticky; left: 0; background: inherit; }
.numbers { text-align: right; }
tr:has(+ .remark) td { border-bottom: 0; }
.remark td { padding-top: 0; }
.remark div { position: sticky; left: .6rem; max-width: min(60rem, 100vw - 4.5rem); font-size: .8rem; opacity: .75;
              white-space: normal; overflow-wrap: anywhere; }
@media (min-width: 60rem) { td.names:not(:first-child) { white-space: normal; } }
@media (max-width: 40rem) {
  th, td { padding-inline: .35rem; }
  tr > :first-child { min-width: 7.5rem; white-space: normal; }
}
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 24rem), 1fr));
          gap: 1.5rem 2rem; margin-top: 1.5rem; }
figure { max-width: 34rem; margin: 0; }
figcaption { margin-bottom: .25rem; font-weight: 600; }
</style>
</head>
<body>
)";

const char* class_of(const Sheet::Column& column) {
  constexpr std::array kClasses{"names", "numbers"};
  return kClasses.at(static_cast<size_t>(column.holds));
}

struct Html {
  bool in_fold = false;

  std::string close_fold() { return std::exchange(in_fold, false) ? "</details>\n" : ""; }

  std::string operator()(const Heading& heading) {
    const std::string closing = close_fold();
    const std::string title = fmt::format("<h{0}>{1}</h{0}>", heading.level, escape_markup(heading.text));
    in_fold = heading.folded;
    return closing + (in_fold ? "<details><summary>" + title + "</summary>\n" : title + "\n");
  }

  std::string operator()(const Paragraph& paragraph) const {
    constexpr std::array kClasses{"plain", "headline", "warning", "command"};
    return fmt::format("<p class=\"{}\">{}</p>\n", kClasses.at(static_cast<size_t>(paragraph.tone)),
                       escape_markup(paragraph.text));
  }

  // Prose would push the table past the window, so it gets a row of its own.
  std::string operator()(const Sheet& table) const {
    const bool has_prose = table.columns.back().holds == Sheet::Holds::prose;
    const auto columns = std::span(table.columns).first(table.columns.size() - (has_prose ? 1 : 0));
    std::string html = "<div class=\"scroll\" tabindex=\"0\"><table>\n<thead><tr>";
    for (const Sheet::Column& column : columns) {
      html += fmt::format("<th class=\"{}\">{}</th>", class_of(column), escape_markup(column.title));
    }
    html += "</tr></thead>\n<tbody>\n";
    for (const Sheet::Line& line : table.lines) {
      html += line.stands_out ? "<tr class=\"stands-out\">" : "<tr>";
      for (size_t i = 0; i < columns.size(); ++i) {
        html += fmt::format("<td class=\"{}\">{}</td>", class_of(columns[i]), escape_markup(line.cells[i]));
      }
      html += "</tr>\n";
      if (!has_prose || line.cells.back().empty()) continue;
      html +=
          fmt::format("<tr class=\"remark{}\"><td colspan=\"{}\"><div>{}</div></td></tr>\n",
                      line.stands_out ? " stands-out" : "", columns.size(), escape_markup(line.cells.back()));
    }
    return html + "</tbody></table></div>\n";
  }

  std::string operator()(const Charts& charts) const {
    if (charts.empty()) return "";
    std::string html = "<div class=\"charts\">\n";
    for (const Chart& chart : charts) {
      html += fmt::format("<figure><figcaption>{}</figcaption>\n{}\n</figure>\n", escape_markup(chart.title),
                          to_svg(chart));
    }
    return html + "</div>\n";
  }
};

}  // namespace

std::string to_html(const Findings& findings) {
  std::string html = kHead;
  Html style;
  for (const Block& block : compose(findings, Medium::page)) html += std::visit(style, block);
  return html + style.close_fold() + "</body>\n</html>\n";
}

}  // namespace fftune::reports
