#include "runtime/model/hooks.hpp"

#include <algorithm>
#include <map>

#include "runtime/support/failure.hpp"
#include "runtime/support/text.hpp"

namespace fftune {
namespace {

constexpr size_t kLongestOperandName = 64;

constexpr std::string_view kReservedNames =
    "value item field ix iy iz kx ky kz Real Complex abs arg clamp conj cos exp expi imag log max min norm "
    "polar pow real rsqrt sin sqrt tanh alignas alignof and asm auto bool break case catch char class const "
    "constexpr continue decltype default delete do double else enum explicit extern false float for friend "
    "goto if inline int long mutable namespace new noexcept not nullptr operator or private protected "
    "public register return short signed sizeof static struct switch template this throw true try typedef "
    "typename union unsigned using virtual void volatile while xor";

constexpr std::string_view kWordCharacters =
    "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

// By fftune_type.
constexpr std::array<std::pair<Precision, int>, 7> kTypes{{{Precision::f32, 1},
                                                           {Precision::f64, 1},
                                                           {Precision::f32, 2},
                                                           {Precision::f64, 2},
                                                           {Precision::f16, 1},
                                                           {Precision::bf16, 1},
                                                           {Precision::boolean, 1}}};

// Words and single signs, without comments and white space.
std::vector<std::string_view> tokens_of(std::string_view code) {
  std::vector<std::string_view> tokens;
  while (!code.empty()) {
    size_t length = std::max<size_t>(code.find_first_not_of(kWordCharacters), 1);
    if (code.starts_with("//")) {
      length = code.find('\n');
    } else if (code.starts_with("/*")) {
      length = std::min(code.find("*/", 2), code.size()) + 2;
    } else if (static_cast<unsigned char>(code[0]) > ' ') {
      tokens.push_back(code.substr(0, length));
    }
    code.remove_prefix(std::min(length, code.size()));
  }
  return tokens;
}

// Each word that is no member, and whether it is ever assigned. All else is const to the compiler, so a way
// of writing that this misses is an error and never a lost value.
std::map<std::string_view, bool> words_in(std::string_view code) {
  std::vector<std::string_view> tokens = tokens_of(code);
  const size_t count = tokens.size();
  tokens.resize(count + 4, ";");
  std::map<std::string_view, bool> words;
  for (size_t t = 0; t < count; ++t) {
    if (t > 0 && tokens[t - 1] == ".") continue;
    const size_t next = t + (tokens[t + 1] == "." ? 3 : 1);
    const bool updates = tokens[next].find_first_of("+-*/&|^") == 0 && tokens[next + 1] == "=";
    words[tokens[t]] |= updates || (tokens[next] == "=" && tokens[next + 1] != "=");
  }
  return words;
}

void require_good_name(const std::string& name) {
  const std::string subject = "the operand name '" + name.substr(0, kLongestOperandName) + "'";
  if (name.empty() || name.size() > kLongestOperandName || kWordCharacters.find(name[0]) <= 10 ||
      name.find_first_not_of(kWordCharacters) != std::string::npos)
    refuse(subject + " must be a letter and up to 63 more letters, digits and underscores");
  if (std::ranges::count(split(kReservedNames, ' '), name) > 0)
    refuse(subject + " is reserved, as the code already has that word; choose another");
}

}  // namespace

std::string to_string(Moment moment) {
  return std::array{"before", "middle", "after"}.at(static_cast<size_t>(moment));
}

fftune_type Declared::type() const {
  return static_cast<fftune_type>(std::ranges::find(kTypes, std::pair(precision, width)) - kTypes.begin());
}

void Declared::set_type(int32_t type) {
  if (type < 0 || type >= std::ssize(kTypes))
    refuse("the type of " + name + " is none of f16, bf16, f32, f64, c64, c128 and bool");
  std::tie(precision, width) = kTypes.at(type);
}

Hooks studied(Hooks hooks) {
  if (hooks.operands.size() > kMaxDeclared)
    refuse("there are more than " + std::to_string(kMaxDeclared) + " operands; join some into one array");
  for (const Moment moment : kMoments) {
    if (hooks.at(moment).size() > kMaxHookBytes || hooks.at(moment).find('\0') != std::string::npos)
      refuse("the hook `" + to_string(moment) + "` must be text of at most 16 KiB");
    const auto words = words_in(hooks.at(moment));
    for (Declared& operand : hooks.operands) {
      const auto word = words.find(operand.name);
      operand.named[static_cast<size_t>(moment)] = word != words.end();
      operand.written = moment == Moment::after && word != words.end() && word->second;
    }
  }
  for (const Declared& operand : hooks.operands) {
    require_good_name(operand.name);
    if (std::ranges::count(hooks.operands, operand.name, &Declared::name) > 1)
      refuse("two operands have the name " + operand.name);
    if (operand.named == decltype(operand.named){})
      refuse("no hook names the operand " + operand.name + "; leave it out");
    if (operand.on_host && (operand.written || operand.components != 0 || operand.strides))
      refuse(operand.name + " is a scalar on the host, so it has no strides and cannot be assigned");
    const bool outer = operand.is_named_by(Moment::before) || operand.is_named_by(Moment::after);
    if (operand.components < 0 || operand.components > kMaxComponents || (operand.components > 0 && outer))
      refuse(operand.name + " may have up to 81 components, and only if `middle` alone names it");
  }
  if (!hooks.at(Moment::after).empty() && std::ranges::none_of(hooks.operands, &Declared::written))
    refuse("the hook `after` assigns no operand, so the result would be lost; write as in `u = value;`");
  return hooks;
}

Hooks from_c(const fftune_hooks& hooks) {
  const auto text = [](const char* code) { return std::string(code ? code : ""); };
  const auto is_set = [](int64_t word) { return word != 0; };
  if (std::ranges::any_of(hooks.reserved, is_set))
    refuse("fftune_hooks.reserved is not zero; zero the struct before filling it");
  if (hooks.operand_count > 0 && !hooks.operands) refuse("fftune_hooks.operands is null");
  Hooks result{{text(hooks.before), text(hooks.middle), text(hooks.after)}};
  for (size_t o = 0; o < std::min(hooks.operand_count, kMaxDeclared + 1); ++o) {
    const fftune_operand& given = hooks.operands[o];
    if (std::ranges::any_of(given.reserved, is_set))
      refuse("fftune_operand.reserved is not zero; zero the struct before filling it");
    if (given.layout < FFTUNE_DENSE || given.layout > FFTUNE_ON_HOST)
      refuse("the layout of " + text(given.name) + " is no fftune_layout");
    if (given.layout != FFTUNE_STRIDED && std::ranges::any_of(given.strides, is_set))
      refuse(text(given.name) + " has strides, so its layout must be FFTUNE_STRIDED");
    Declared& operand = result.operands.emplace_back(Declared{
        .name = text(given.name), .on_host = given.layout == FFTUNE_ON_HOST, .components = given.components});
    operand.set_type(given.type);
    if (given.layout == FFTUNE_STRIDED) operand.strides = std::to_array(given.strides);
  }
  return result;
}

}  // namespace fftune
