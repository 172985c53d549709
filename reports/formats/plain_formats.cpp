// Text and Markdown, which have no charts.
#include <algorithm>

#include "reports/document/document.hpp"

namespace fftune::reports {
namespace {

constexpr size_t kLineWidth = 100;

// Keeps a label from breaking a line or steering a terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return text;
}

// In characters rather than bytes.
size_t width(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xc0) != 0x80; });
}

std::string wrapped(std::string text, const std::string& indent = "") {
  for (size_t start = 0; text.size() - start > kLineWidth;) {
    const size_t space = text.rfind(' ', start + kLineWidth);
    if (space == std::string::npos || space < start + indent.size()) break;
    text.replace(space, 1, "\n" + indent);
    start = space + 1;
  }
  return text + "\n";
}

struct Text {
  std::string operator()(const Heading& heading) const {
    const std::string title = printable(heading.text);
    return title + "\n" + std::string(width(title), heading.level < 3 ? '=' : '-') + "\n";
  }

  std::string operator()(const Paragraph& paragraph) const {
    return wrapped((paragraph.tone == Paragraph::Tone::warning ? "! " : "") + printable(paragraph.text));
  }

  // Prose would make a line too long for a terminal, so it follows the table.
  std::string operator()(Sheet table) const {
    if (table.columns.back().holds != Sheet::Holds::prose) return aligned(table);
    table.columns.pop_back();
    std::string notes;
    for (const Sheet::Line& line : table.lines) {
      if (!line.cells.back().empty())
        notes += wrapped(printable(line.cells.front() + ": " + line.cells.back()), "    ");
    }
    return aligned(table) + (notes.empty() ? "" : "\n" + notes);
  }

  static std::string aligned(const Sheet& table) {
    std::vector<Sheet::Line> lines(1);
    for (const Sheet::Column& column : table.columns) lines[0].cells.push_back(column.title);
    lines.insert(lines.end(), table.lines.begin(), table.lines.end());
    std::vector<size_t> widths(table.columns.size());
    for (const Sheet::Line& line : lines) {
      for (size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], width(line.cells[i]));
    }
    std::string text;
    for (const Sheet::Line& line : lines) {
      text += line.stands_out ? "! " : "  ";
      for (size_t i = 0; i < widths.size(); ++i) {
        const std::string cell = printable(line.cells[i]);
        const std::string padding(widths[i] - width(cell), ' ');
        text += (table.columns[i].holds == Sheet::Holds::numbers ? padding + cell : cell + padding) + "  ";
      }
      text.erase(text.find_last_not_of(' ') + 1);
      text += '\n';
    }
    return text;
  }
};

struct Markdown {
  static std::string escaped(const std::string& label) {
    const std::string text = printable(label);
    std::string safe;
    for (size_t i = 0; i < text.size(); ++i) {
      // The last two would make a link of an address.
      if (std::string_view("\\`*_[]<>|&~$#@").find(text[i]) != std::string_view::npos ||
          text.compare(i, 3, "://") == 0 || (i >= 3 && text.compare(i - 3, 4, "www.") == 0)) {
        safe += '\\';
      }
      safe += text[i];
    }
    return safe;
  }

  std::string operator()(const Heading& heading) const {
    return std::string(heading.level, '#') + " " + escaped(heading.text) + "\n";
  }

  std::string operator()(const Paragraph& paragraph) const {
    const std::string text = escaped(paragraph.text);
    if (paragraph.tone == Paragraph::Tone::headline) return "**" + text + "**\n";
    return (paragraph.tone == Paragraph::Tone::warning ? "> " : "") + text + "\n";
  }

  std::string operator()(const Sheet& table) const {
    std::string text = "|";
    std::string rule = "|";
    for (const Sheet::Column& column : table.columns) {
      text += " " + escaped(column.title) + " |";
      rule += column.holds == Sheet::Holds::numbers ? "--:|" : "---|";
    }
    text += "\n" + rule + "\n";
    for (const Sheet::Line& line : table.lines) {
      text += "|";
      for (size_t i = 0; i < line.cells.size(); ++i) {
        const std::string stress =
            line.stands_out && table.columns[i].holds == Sheet::Holds::names ? "**" : "";
        text += " " + stress + escaped(line.cells[i]) + stress + " |";
      }
      text += "\n";
    }
    return text;
  }
};

std::string render(const Findings& findings, const auto& style) {
  std::string text;
  for (const Block& block : compose(findings, Medium::plain)) {
    std::visit(
        [&](const auto& content) {
          if constexpr (requires { style(content); }) text += (text.empty() ? "" : "\n") + style(content);
        },
        block);
  }
  return text;
}

}  // namespace

std::string to_text(const Findings& findings) { return render(findings, Text{}); }
std::string to_markdown(const Findings& findings) { return render(findings, Markdown{}); }

}  // namespace fftune::reports
