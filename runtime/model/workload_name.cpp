// A workload as users give it: by name, or in the C struct.
#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "runtime/model/workload.hpp"
#include "runtime/support/failure.hpp"
#include "runtime/support/text.hpp"

namespace fftune {
namespace {

constexpr std::array<std::string_view, 7> kKinds{"r2c", "c2r", "c2c", "ic2c", "filter", "cfilter", "r2r"};
constexpr std::array<std::string_view, 2> kPrecisions{"f32", "f64"};
constexpr std::array<std::string_view, 9> kBases{"fft",  "dct1", "dct2", "dct3", "dct4",
                                                 "dst1", "dst2", "dst3", "dst4"};
constexpr size_t kMaxNameLength = 224;

std::string quote(std::string_view text) { return "'" + std::string(text) + "'"; }

int64_t parse_size(std::string_view text, const std::string& what) {
  if (const auto value = parse_integer(text)) return *value;
  refuse(what + " is " + quote(text) + "; it must be a whole number from 1 to 2^40");
}

// Fills the end of `values`.
void parse_list(std::string_view text, size_t count, std::span<int64_t> values, const std::string& what,
                const std::string& form) {
  const auto fields = split(text, 'x');
  if (fields.size() != count)
    refuse(what + " is " + quote(text) + "; it must have " + std::to_string(count) + " numbers: " + form);
  for (size_t i = 0; i < count; ++i) values.last(count)[i] = parse_size(fields[i], "a number of " + what);
}

Strides parse_strides(std::string_view text, size_t rank, const std::string& what) {
  Strides strides{};
  parse_list(text, rank + 1, strides, what, "the batch's stride and then each axis's, slowest first");
  std::swap(strides.front(), strides.at(strides.size() - 1 - rank));
  if (strides == Strides{}) refuse(what + " is " + quote(text) + "; a stride must be at least 1");
  return strides;
}

std::array<int64_t, 3> parse_part(std::string_view text, size_t rank, const std::string& what,
                                  const std::string& each) {
  std::array<int64_t, 3> part{1, 1, 1};
  parse_list(text, rank, part, what, "a " + each + " for each axis of the grid");
  if (std::ranges::min(part) < 1) refuse(what + " is " + quote(text) + "; a " + each + " must be at least 1");
  return part;
}

std::string joined(std::span<const int64_t> values) {
  std::string text;
  for (const int64_t value : values) text += (text.empty() ? "" : "x") + std::to_string(value);
  return text;
}

std::array<Basis, 3> parse_basis(std::string_view text, size_t rank) {
  std::array basis{Basis::none, Basis::none, Basis::none};
  const auto names = split(text, 'x');
  for (size_t a = 0; a < names.size(); ++a) {
    const auto* found = std::ranges::find(kBases, names[a]);
    if (names.size() != rank || found == kBases.end())
      refuse("the basis is " + quote(text) + "; it needs fft, dct1 to dct4 or dst1 to dst4 for each axis");
    std::span(basis).last(rank)[a] = static_cast<Basis>(found - kBases.begin());
  }
  return basis;
}

std::array<int, 2> parse_field_counts(std::string_view text) {
  const size_t to = text.find("to");
  const int64_t in = parse_integer(text.substr(0, to)).value_or(0);
  const int64_t out = to == std::string_view::npos ? in : parse_integer(text.substr(to + 2)).value_or(0);
  if (std::min(in, out) < 1 || std::max(in, out) > kMaxFields)
    refuse("-fields is " + quote(text) + "; it needs one count from 1 to 9, or two as in -fields1to3");
  return {static_cast<int>(in), static_cast<int>(out)};
}

Workload parse_fields(std::vector<std::string_view> fields, const Hooks& hooks) {
  const auto take_flag = [&](std::string_view word) {
    const bool found = fields.size() > 3 && fields.back() == word;
    if (found) fields.pop_back();
    return found;
  };
  const auto take = [&](std::string_view prefix) -> std::optional<std::string_view> {
    const std::string_view last = fields.back();
    if (!last.starts_with(prefix) || last == "inplace" || !take_flag(last)) return std::nullopt;
    return last.substr(prefix.size());
  };
  Workload workload;
  workload.inplace = take_flag("inplace");
  const auto out = take("out");
  const auto in = take("in");
  if (const auto batch = take("b")) workload.batch = parse_size(*batch, "the batch");
  if (take("code") && hooks.code == Hooks{}.code)
    refuse(
        "a name has only the digest of its code; give the hooks too, or the line that a log or list holds");
  workload.adjoint = take_flag("adjoint");
  workload.real_factors = take_flag("real");
  if (const auto counts = take("fields")) workload.fields = parse_field_counts(*counts);
  const auto keep = take("keep");
  const auto from = take("from");
  const std::string_view basis = fields.back();
  const bool has_basis = take("fft") || take("dct") || take("dst");
  if (fields.size() != 3) refuse("expected " + std::string(kGrammar) + ", as in r2c-f32-96x96x144");

  const auto* kind = std::ranges::find(kKinds, fields[0]);
  if (kind == kKinds.end())
    refuse("the kind is " + quote(fields[0]) + "; use r2c, c2r, c2c, ic2c, r2r, filter or cfilter");
  workload.kind = static_cast<Kind>(kind - kKinds.begin());

  const auto* precision = std::ranges::find(kPrecisions, fields[1]);
  if (precision == kPrecisions.end()) refuse("the precision is " + quote(fields[1]) + "; use f32 or f64");
  workload.precision = static_cast<Precision>(precision - kPrecisions.begin());

  auto axes = split(fields[2], 'x');
  if (axes.size() > 3) refuse("the shape has " + std::to_string(axes.size()) + " axes; use one to three");
  const size_t rank = axes.size();
  if (has_basis) workload.basis = parse_basis(basis, rank);
  if (in) workload.in_strides = parse_strides(*in, rank, "-in");
  if (out) workload.out_strides = parse_strides(*out, rank, "-out");
  if (from) workload.from = parse_part(*from, rank, "-from", "length");
  if (keep) workload.keep = parse_part(*keep, rank, "-keep", "count of modes");
  axes.insert(axes.begin(), 3 - axes.size(), "1");
  workload.nz = parse_size(axes[0], "nz");
  workload.ny = parse_size(axes[1], "ny");
  workload.nx = parse_size(axes[2], "nx");
  return with_hooks(workload, hooks);
}

}  // namespace

std::string to_string(Kind kind) { return std::string(kKinds.at(static_cast<size_t>(kind))); }

std::string to_string(Precision precision) {
  return std::string(kPrecisions.at(static_cast<size_t>(precision)));
}

Workload parse_workload(std::string_view name, const Hooks& hooks) {
  if (name.starts_with('{') && hooks.code == Hooks{}.code) {
    const HookedName parsed = parse_hooks(name);
    if (!parsed.name.starts_with('{')) return parse_workload(parsed.name, parsed.hooks);
  }
  if (name.size() > kMaxNameLength) {
    refuse("a workload name has at most " + std::to_string(kMaxNameLength) + " characters");
  }
  try {
    return parse_fields(split(name, '-'), hooks);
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
  const std::vector<int64_t> shape = workload.shape();
  name += "-" + joined(shape);
  for (size_t a = 3 - shape.size(); workload.walled() && a < 3; ++a)
    name.append(a == 3 - shape.size() ? "-" : "x").append(kBases.at(static_cast<size_t>(workload.basis[a])));
  if (workload.padded()) name += "-from" + joined(std::span(workload.from).last(shape.size()));
  if (workload.truncated()) name += "-keep" + joined(std::span(workload.keep).last(shape.size()));
  const auto [in, out] = workload.fields;
  if (in > 0) name += "-fields" + std::to_string(in) + (in == out ? "" : "to" + std::to_string(out));
  if (workload.real_factors) name += "-real";
  if (workload.adjoint) name += "-adjoint";
  if (workload.code) name += "-code" + workload.code.digest();
  if (workload.batch > 1) name += "-b" + std::to_string(workload.batch);
  for (const auto& [side, strides] :
       {std::pair("-in", workload.in_strides), {"-out", workload.out_strides}}) {
    if (strides != Strides{})
      name += side + std::to_string(strides[0]) + "x" + joined(std::span(strides).last(shape.size()));
  }
  return workload.inplace ? name + "-inplace" : name;
}

std::string to_line(const Workload& workload) {
  if (!workload.code) return to_string(workload);
  return R"({"workload":")" + to_string(workload) + "\"," + std::string(workload.code.text().substr(1));
}

Workload from_c(const fftune_workload& workload) {
  const auto require_below = [](int64_t value, size_t limit, const std::string& field) {
    if (value < 0 || std::cmp_greater_equal(value, limit)) {
      refuse("fftune_workload." + field + " is " + std::to_string(value) + "; it must be from 0 to " +
             std::to_string(limit - 1));
    }
  };
  require_below(workload.kind, FFTUNE_CFILTER + 1, "kind");
  require_below(workload.precision, kPrecisions.size(), "precision");
  require_below(workload.inplace, 2, "inplace");
  require_below(workload.real_factors, 2, "real_factors");
  if (workload.reserved_last != 0) {
    refuse("fftune_workload.reserved is not zero; zero the struct before filling it");
  }
  const auto or_one = [](int64_t size) { return size == 0 ? 1 : size; };
  Workload result{static_cast<Kind>(workload.kind),
                  static_cast<Precision>(workload.precision),
                  or_one(workload.nz),
                  or_one(workload.ny),
                  workload.nx,
                  or_one(workload.batch),
                  workload.inplace == 1,
                  workload.real_factors == 1};
  result.in_strides = std::to_array(workload.in_strides);
  result.out_strides = std::to_array(workload.out_strides);
  if (result.is_filter()) {
    result.from = std::to_array(workload.from);
    result.in_strides = {0, 0, 0, result.in_strides.back()};
  }
  return checked(result);
}

fftune_workload to_c(const Workload& workload) {
  if (workload.truncated() || workload.adjoint || workload.walled() || workload.code ||
      (workload.padded() && !workload.is_filter())) {
    refuse("workload " + quote(to_string(workload)) +
           ": an fftune_workload cannot hold a basis, code, -keep, -adjoint or a transform's -from; give the "
           "name to "
           "fftune_plan_create_named");
  }
  fftune_workload result{.kind = static_cast<int32_t>(workload.kind),
                         .precision = static_cast<int32_t>(workload.precision),
                         .nz = workload.nz,
                         .ny = workload.ny,
                         .nx = workload.nx,
                         .batch = workload.batch,
                         .inplace = workload.inplace ? 1 : 0};
  std::ranges::copy(workload.in_strides, result.in_strides);
  std::ranges::copy(workload.out_strides, result.out_strides);
  if (workload.is_filter()) std::ranges::copy(workload.from, result.from);
  result.real_factors = workload.real_factors ? 1 : 0;
  return result;
}

}  // namespace fftune
