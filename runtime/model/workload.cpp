#include "runtime/model/workload.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/support/failure.hpp"
#include "runtime/support/text.hpp"

namespace fftune {
namespace {

constexpr std::array<std::string_view, 4> kKinds{"r2c", "c2r", "c2c", "ic2c"};
constexpr std::array<std::string_view, 2> kPrecisions{"f32", "f64"};
constexpr size_t kMaxNameLength = 128;

std::string quote(std::string_view text) { return "'" + std::string(text) + "'"; }

int64_t parse_size(std::string_view text, const std::string& what) {
  if (const auto value = parse_integer(text)) return *value;
  refuse(what + " is " + quote(text) + "; it must be a whole number from 1 to 2^40");
}

Workload parse_fields(std::vector<std::string_view> fields) {
  Workload workload;
  workload.inplace = fields.back() == "inplace";
  if (workload.inplace) fields.pop_back();
  if (fields.size() == 4 && fields.back().starts_with('b')) {
    workload.batch = parse_size(fields.back().substr(1), "the batch");
    fields.pop_back();
  }
  if (fields.size() != 3) refuse("expected KIND-PRECISION-SHAPE[-bBATCH][-inplace], as in r2c-f32-96x96x144");

  const auto* kind = std::ranges::find(kKinds, fields[0]);
  if (kind == kKinds.end()) refuse("the kind is " + quote(fields[0]) + "; use r2c, c2r, c2c or ic2c");
  workload.kind = static_cast<Kind>(kind - kKinds.begin());

  const auto* precision = std::ranges::find(kPrecisions, fields[1]);
  if (precision == kPrecisions.end()) refuse("the precision is " + quote(fields[1]) + "; use f32 or f64");
  workload.precision = static_cast<Precision>(precision - kPrecisions.begin());

  auto axes = split(fields[2], 'x');
  if (axes.size() > 3) refuse("the shape has " + std::to_string(axes.size()) + " axes; use one to three");
  axes.insert(axes.begin(), 3 - axes.size(), "1");
  workload.nz = parse_size(axes[0], "nz");
  workload.ny = parse_size(axes[1], "ny");
  workload.nx = parse_size(axes[2], "nx");
  return checked(workload);
}

}  // namespace

std::string to_string(Kind kind) { return std::string(kKinds.at(static_cast<size_t>(kind))); }

std::string to_string(Precision precision) {
  return std::string(kPrecisions.at(static_cast<size_t>(precision)));
}

std::vector<int64_t> Workload::shape() const {
  if (nz > 1) return {nz, ny, nx};
  if (ny > 1) return {ny, nx};
  return {nx};
}

Rows Workload::signal() const {
  if (!real()) return spectrum();
  return {batch * nz * ny, nx, inplace ? 2 * nf() : nx};
}

Workload checked(const Workload& workload) {
  const std::array<std::pair<std::string, int64_t>, 4> sizes{
      {{"nz", workload.nz}, {"ny", workload.ny}, {"nx", workload.nx}, {"the batch", workload.batch}}};
  int64_t total = 1;
  for (const auto& [what, size] : sizes) {
    if (size < 1) refuse(what + " is " + std::to_string(size) + "; it must be at least 1");
    if (size > kMaxElements / total) refuse("the shape times the batch exceeds the limit of 2^40 elements");
    total *= size;
  }
  return workload;
}

Workload parse_workload(std::string_view name) {
  if (name.size() > kMaxNameLength) {
    refuse("a workload name has at most " + std::to_string(kMaxNameLength) + " characters");
  }
  try {
    return parse_fields(split(name, '-'));
  } catch (const Failure& failure) {
    refuse("workload " + quote(name) + ": " + failure.what());
  }
}

std::optional<Workload> known_workload(std::string_view name) {
  try {
    return parse_workload(name);
  } catch (const Failure&) {
    return std::nullopt;
  }
}

std::string to_string(const Workload& workload) {
  std::string name = to_string(workload.kind) + "-" + to_string(workload.precision);
  char separator = '-';
  for (const int64_t length : workload.shape())
    name += std::exchange(separator, 'x') + std::to_string(length);
  if (workload.batch > 1) name += "-b" + std::to_string(workload.batch);
  return workload.inplace ? name + "-inplace" : name;
}

Workload from_c(const fftune_workload& workload) {
  const auto require_below = [](int64_t value, size_t limit, const std::string& field) {
    if (value < 0 || std::cmp_greater_equal(value, limit)) {
      refuse("fftune_workload." + field + " is " + std::to_string(value) + "; it must be from 0 to " +
             std::to_string(limit - 1));
    }
  };
  require_below(workload.kind, kKinds.size(), "kind");
  require_below(workload.precision, kPrecisions.size(), "precision");
  require_below(workload.inplace, 2, "inplace");
  if (std::ranges::any_of(workload.reserved, [](int64_t word) { return word != 0; })) {
    refuse("fftune_workload.reserved is not zero; zero the struct before filling it");
  }
  const auto or_one = [](int64_t size) { return size == 0 ? 1 : size; };
  return checked({static_cast<Kind>(workload.kind), static_cast<Precision>(workload.precision),
                  or_one(workload.nz), or_one(workload.ny), workload.nx, or_one(workload.batch),
                  workload.inplace == 1});
}

fftune_workload to_c(const Workload& workload) {
  return {.kind = static_cast<int32_t>(workload.kind),
          .precision = static_cast<int32_t>(workload.precision),
          .nz = workload.nz,
          .ny = workload.ny,
          .nx = workload.nx,
          .batch = workload.batch,
          .inplace = workload.inplace ? 1 : 0};
}

}  // namespace fftune
