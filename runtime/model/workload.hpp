#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fftune/fftune.h"
#include "runtime/model/band.hpp"
#include "runtime/model/basis.hpp"
#include "runtime/model/hooks.hpp"

namespace fftune {

enum class Kind : int {
  r2c = FFTUNE_R2C,
  c2r = FFTUNE_C2R,
  c2c = FFTUNE_C2C,
  ic2c = FFTUNE_IC2C,
  filter = FFTUNE_FILTER,
  cfilter = FFTUNE_CFILTER,
  r2r  // which only a name can say
};

std::string to_string(Kind kind);

// Batch, z, y and x, in the elements of one side: scalars where it is real, else complex values.
using Strides = std::array<int64_t, 4>;

// The slots of a call's pointers. A workload with hooks leaves some of the first three empty.
constexpr size_t kInput = 0, kOutput = 1, kFactors = 2, kFirstDeclared = 3;
constexpr size_t kMaxOperands = kFirstDeclared + kMaxDeclared;

// What a call does to an array. To `update` is to read it and leave other values.
enum class Access : int { read, update, write };

// One of the caller's arrays.
struct Operand {
  std::string_view name;
  Access access;
  size_t slot;
  size_t array;  // its own slot, or the input's for an output in place
  Precision precision;
  int width;                       // scalars in an element
  std::array<int64_t, 4> extents;  // batch, z, y and x
  Strides strides;
  Rows rows;                             // the same layout, in scalars, with each value that broadcasts once
  size_t bytes;                          // gaps included
  int64_t fields = 1, field_stride = 0;  // or components, between the batch and z
  bool on_host = false;                  // a scalar

  int element_bytes() const { return width * scalar_bytes(precision); }
  // By all items of the batch.
  bool shared() const { return strides[0] == 0; }
};

// What is done to the spectrum between a forward transform and its inverse. With none, only one of them runs.
enum class Middle : int { none, product, code };

struct Workload {
  Kind kind = Kind::r2c;
  Precision precision = Precision::f32;
  int64_t nz = 1, ny = 1, nx = 1;
  int64_t batch = 1;
  bool inplace = false;
  bool real_factors = false;
  // These are zero where the name leaves them out. Read them through the methods below.
  std::array<int64_t, 3> from{}, keep{};
  Strides in_strides{}, out_strides{};
  // An r2c or c2r that is the adjoint of the other. The columns with a mirror image, 0 < kx < nx / 2, are
  // doubled by such an r2c, and count once in such a c2r.
  bool adjoint = false;
  std::array<Basis, 3> basis{};  // z, y and x
  std::array<int, 2> fields{};   // that go in and come out; zero without -fields
  UserCode code;

  // For names and the public interface. What a plan does is in middle(), legs() and operands().
  bool is_filter() const { return kind == Kind::filter || kind == Kind::cfilter; }
  Middle middle() const {
    return !is_filter() ? Middle::none : code.has(Moment::middle) ? Middle::code : Middle::product;
  }
  bool real() const { return kind != Kind::c2c && kind != Kind::ic2c && kind != Kind::cfilter; }
  // Whether some axis is a cosine or a sine, and whether all are.
  bool walled() const { return basis != std::array<Basis, 3>{}; }
  bool real_modes() const { return std::ranges::count(basis, Basis::fft) == 0; }
  // Of z, y and x, the one along which the spectrum is stored only up to N / 2; or -1.
  int halved_axis() const;
  int64_t fields_at(bool output) const { return std::max(fields[output ? 1 : 0], 1); }
  int64_t most_fields() const { return std::max(fields_at(false), fields_at(true)); }
  bool inverse() const { return kind == Kind::c2r || kind == Kind::ic2c; }
  bool strided() const { return in_strides != Strides{} || out_strides != Strides{}; }
  // With zeros, from data that is smaller than the grid.
  bool padded() const { return data_extents() != grid(); }
  // To some of its modes.
  bool truncated() const { return mode_extents() != whole_modes(); }
  bool windowed() const { return padded() || truncated(); }
  // Whether its result is a part of what the whole grid would give.
  bool discards() const { return inverse() ? padded() : truncated(); }
  // A dense transform of the whole grid, which is all that version 1 of tables and databases can name.
  bool plain() const {
    return middle() == Middle::none && !strided() && !windowed() && !adjoint && !walled() && !code;
  }
  std::array<int64_t, 3> grid() const { return {nz, ny, nx}; }
  int64_t points() const { return nz * ny * nx; }
  // The extents of the whole spectrum, and the values in one of its rows.
  std::array<int64_t, 3> whole_modes() const;
  int64_t nf() const { return halved_axis() == 2 ? nx / 2 + 1 : nx; }
  // The extents without leading axes that do nothing.
  std::vector<int64_t> shape() const;
  // z, y and x of the signal, and of the spectrum or the factors, as the caller stores them.
  std::array<int64_t, 3> data_extents() const;
  std::array<int64_t, 3> mode_extents() const;
  // The modes that are kept along z, y and x.
  std::array<Band, 3> bands() const;
  // Whether a hook runs on the spectrum, and over which points.
  bool is_spectral(Moment moment) const {
    return is_filter() ? moment == Moment::middle : inverse() == (moment == Moment::before);
  }
  Extents5 extents_at(Moment moment) const;
  // Also where they are dense or in place. With fields, the first is that between fields.
  Strides input_strides() const;
  Strides output_strides() const;

  // Of the whole grid, and dense.
  Rows spectrum() const;
  // The rows of single operands, or of what a hook stands for. Only a product has factors.
  Rows input() const;
  Rows output() const;
  Rows factors() const;
  // From the buffer's start to its end, gaps included.
  size_t bytes(const Rows& rows) const;

  // In the order of their slots.
  std::vector<Operand> operands() const;
  // The bytes of them that a call reads, plus those that it writes.
  size_t traffic() const;
  // Its transforms of the whole grid, in order. They have no windows, strides or code.
  std::vector<Workload> legs() const;

  // What this workload's plan computes when it is run on `items` items. The strides stay, so there is none
  // if those items would overlap in the output. Fewer items are always possible.
  std::optional<Workload> with_batch(int64_t items) const;

  auto operator<=>(const Workload&) const = default;
};

// The same transform on dense arrays.
inline Workload without_strides(Workload workload) {
  workload.in_strides = workload.out_strides = {};
  return workload;
}

// Stands for a stored workload that this build does not know, and equals none that it does.
inline const Workload kUnknownWorkload{.nx = 0};

// Points times batch. Far beyond any GPU's memory, and far below where byte counts overflow.
constexpr int64_t kMaxElements = int64_t{1} << 40;

// Returns the workload in its one spelling: with no strides that are dense, no `from` or `keep` that is
// whole, and a fixed value for the stride of anything of length 1. Throws for a size below 1 or beyond
// kMaxElements, data or modes beyond the grid, strides that cuFFT could not take, and an output that overlaps
// itself.
Workload checked(const Workload& workload);

// The same with these hooks in place of any others, and with the strides of all their arrays spelt out.
Workload with_hooks(Workload workload, Hooks hooks);
Extents5 dense_strides(const Extents5& extents);
// What checked() and operands() leave to declared_operands.cpp.
void require_valid_code(const Workload& workload);
Operand declared_operand(const Workload& workload, size_t number);

constexpr std::string_view kGrammar =
    "KIND-PRECISION-SHAPE[-BASIS][-fromSHAPE][-keepSHAPE][-fieldsK[toM]][-real][-adjoint][-codeDIGEST][-"
    "bBATCH]"
    "[-inSTRIDES][-outSTRIDES][-inplace]";

// A name, or what to_line() gives. The digest in a name is replaced by that of the hooks.
Workload parse_workload(std::string_view name, const Hooks& hooks = {});
// None for a name that this build does not know, such as a newer fftune may have stored.
std::optional<Workload> known_workload(std::string_view name);
std::string to_string(const Workload& workload);
// All of it as one line of text: its name or, with hooks, a JSON object.
std::string to_line(const Workload& workload);

Workload from_c(const fftune_workload& workload);
// Throws for what only a name can say.
fftune_workload to_c(const Workload& workload);

}  // namespace fftune
