// The user's code within a workload, and the operands that it names: see docs/hooks.md.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fftune/fftune.h"
#include "runtime/model/precision.hpp"

namespace fftune {

// When a hook runs.
enum class Moment : int { before, middle, after };

constexpr std::array kMoments{Moment::before, Moment::middle, Moment::after};
std::string to_string(Moment moment);

constexpr size_t kMaxHookBytes = size_t{16} << 10;
constexpr size_t kMaxDeclared = 24;
constexpr int kMaxFields = 9;
constexpr int kMaxComponents = kMaxFields * kMaxFields;

// Batch, field or component, z, y and x.
using Extents5 = std::array<int64_t, 5>;

// An operand that the user has declared.
struct Declared {
  std::string name;
  Precision precision = Precision::f32;
  int width = 1;  // scalars in an element
  bool on_host = false;
  int components = 0;               // if not 0, the code sees an array of as many
  std::optional<Extents5> strides;  // in elements; none for a dense array, until it joins a workload

  // As the code has it.
  std::array<bool, kMoments.size()> named{};
  bool written = false;

  bool is_named_by(Moment moment) const { return named[static_cast<size_t>(moment)]; }
  fftune_type type() const;
  void set_type(int32_t type);
};

struct Hooks {
  std::array<std::string, kMoments.size()> code;  // empty for none
  std::vector<Declared> operands;

  const std::string& at(Moment moment) const { return code[static_cast<size_t>(moment)]; }
};

// Sets what the code says of each operand. Throws for a bad, reserved, repeated or unused name, for an
// `after` that writes nothing, and past the limits.
Hooks studied(Hooks hooks);

Hooks from_c(const fftune_hooks& hooks);

// A workload's hooks, if it has any. Copies share them, and compare by their text.
class UserCode {
 public:
  UserCode() = default;
  explicit UserCode(Hooks hooks);

  explicit operator bool() const { return shared_ != nullptr; }
  const Hooks& operator*() const { return shared_->hooks; }
  const Hooks* operator->() const { return &shared_->hooks; }
  bool has(Moment moment) const { return shared_ && !shared_->hooks.at(moment).empty(); }

  // A JSON object with the code as written, and the operands' types and strides.
  std::string_view text() const { return shared_ ? std::string_view(shared_->text) : ""; }
  std::string digest() const;

  bool operator==(const UserCode& other) const { return text() == other.text(); }
  auto operator<=>(const UserCode& other) const { return text() <=> other.text(); }

 private:
  struct Shared {
    Hooks hooks;
    std::string text;
  };
  std::shared_ptr<const Shared> shared_;
};

// A JSON object such as UserCode::text(), whose key "workload" gives a name.
struct HookedName {
  std::string name;
  Hooks hooks;
};

HookedName parse_hooks(std::string_view text);

}  // namespace fftune
