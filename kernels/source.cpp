#include "kernels/source.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "kernels/embedded.hpp"
#include "runtime/support/text.hpp"

namespace fftune {
namespace {

using Views = std::vector<std::string_view>;

bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

Views tokens_of(std::string_view text) {
  Views tokens;
  while (!text.empty()) {
    const auto through = [&](std::string_view end) { return text.find(end, 1) + end.size(); };
    size_t length = std::max<size_t>(std::ranges::find_if_not(text, is_word) - text.begin(), 1);
    const bool comment = text.starts_with("//") || text.starts_with("/*");
    if (comment) length = text[1] == '/' ? std::min(text.find('\n'), text.size()) : through("*/");
    if (text[0] == '"') length = through("\"");
    if (!comment && text[0] != ' ' && text[0] != '\n') tokens.push_back(text.substr(0, length));
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return tokens;
}

// The outcome of `#if NAME`, `#if !NAME` or `#ifndef NAME`, where the settings define that name.
std::optional<bool> settled(const Views& directive, const Views& settings) {
  const auto name = std::ranges::find(settings, directive.back());
  if (!directive.back().starts_with("FFTUNE_") || name == settings.end()) return std::nullopt;
  return directive[1] == "if" && (name[1] == "0") == (directive[2] == "!");
}

// The lines that are left once the conditionals on the settings are resolved.
Views resolved_lines(std::string_view headers, const Views& settings) {
  Views lines;
  std::vector<std::optional<bool>> branches;
  for (const std::string_view line : split(headers, '\n')) {
    if (line.starts_with("#if")) branches.push_back(settled(tokens_of(line), settings));
    const bool directive = line.starts_with("#if") || line == "#else" || line == "#endif";
    if (line == "#else" && branches.back()) branches.back() = !*branches.back();
    if (std::ranges::count(branches, std::optional(false)) == 0 && !(directive && branches.back()))
      lines.push_back(line);
    if (line == "#endif") branches.pop_back();
  }
  return lines;
}

// A function, macro or type, with the comment above it.
struct Definition {
  std::string text;
  bool used = false;

  std::string_view name() const {
    const Views tokens = tokens_of(text);
    if (tokens[0] == "#") return tokens[2];
    if (tokens[0] == "using") return tokens[1];
    return *(std::ranges::find(tokens, tokens[0] == "struct" ? "{" : "(") - 1);
  }
};

// The headers are formatted, so only a definition's first and last lines start in the first column.
std::vector<Definition> definitions_in(const Views& lines) {
  std::vector<Definition> definitions;
  std::string text;
  for (const std::string_view line : lines) {
    (text += line) += '\n';
    if (line.empty() && tokens_of(text).empty()) text.clear();
    if (line.empty() || line[0] == ' ' || line[0] == '/') continue;
    if (line.starts_with("#define") || line.ends_with('}') || line.ends_with(';'))
      definitions.push_back({std::exchange(text, {})});
  }
  return definitions;
}

std::string used_definitions(const Views& kernel) {
  std::vector<Definition> definitions = definitions_in(resolved_lines(kGpuPrelude, kernel));
  std::set<std::string_view> mentioned(kernel.begin(), kernel.end());
  // Everything is defined before its use, so one walk backwards finds all.
  for (size_t d = definitions.size(); d-- > 0;) {
    Definition& definition = definitions[d];
    definition.used = mentioned.contains(definition.name());
    if (!definition.used) continue;
    for (const std::string_view token : tokens_of(definition.text)) mentioned.insert(token);
  }
  std::string text;
  for (const Definition& definition : definitions) {
    if (definition.used) text += "\n" + definition.text;
  }
  return text;
}

std::string with_prelude(std::string kernel, std::string_view prelude) {
  for (size_t at = 0; (at = kernel.find(kPreludeLine, at)) != std::string::npos; at += prelude.size())
    kernel.replace(at, kPreludeLine.size(), prelude);
  return kernel;
}

}  // namespace

std::string gpu_source(const std::string& kernel) {
  return with_prelude(kernel, used_definitions(tokens_of(kernel)));
}

// The host has no cache hints, so one prelude after the first settings serves all of a kernel's passes.
std::string host_source(const std::string& kernel) {
  constexpr std::string_view kEntry =
      "extern \"C\" void fftune_host_entry(HostThread* thread, const void* words) {\n"
      "  call_kernel(fftune_pass, thread, words);\n}\n";
  std::string source = with_prelude(kernel, "");
  return source.insert(source.find("\n\n") + 1, kHostPrelude).append(kEntry);
}

std::string bare_source(std::string_view source) {
  std::string bare;
  for (const std::string_view token : tokens_of(source)) (bare += token) += ' ';
  return bare;
}

}  // namespace fftune
