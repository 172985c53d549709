#include "runtime/model/workload.hpp"

#include <algorithm>
#include <utility>

#include "runtime/support/failure.hpp"

namespace fftune {
namespace {

using std::to_string;

enum Axis : size_t { kBatch, kZ, kY, kX };
constexpr std::array<const char*, 4> kAxes{"batch", "z", "y", "x"};

// A real row in place is as long as its spectrum.
bool pads_rows(const Workload& workload) {
  return workload.inplace && (workload.kind == Kind::r2c || workload.kind == Kind::c2r);
}

// The input or the output.
struct Side {
  Side(const Workload& workload, bool is_output)
      : name(is_output ? "the output" : "the input"),
        given(is_output ? workload.out_strides : workload.in_strides) {
    const bool lone = workload.middle() == Middle::none;
    const bool spectral = lone && is_output != workload.inverse();
    const auto [z, y, x] = spectral ? workload.mode_extents() : workload.data_extents();
    width = (spectral ? workload.real_modes() : workload.real()) ? 1 : 2;
    used = x;
    extents = {workload.batch * workload.fields_at(is_output), z, y,
               width == 1 && pads_rows(workload) ? 2 * workload.nf() : used};
  }

  Strides dense() const {
    return {extents[kZ] * extents[kY] * extents[kX], extents[kY] * extents[kX], extents[kX], 1};
  }
  Strides strides() const { return given == Strides{} ? dense() : given; }

  const char* name;
  Strides given;
  int width = 0;                     // scalars in an element
  int64_t used = 0;                  // elements of data in a row
  std::array<int64_t, 4> extents{};  // fields count as items
};

Rows rows_of(const Side& side) {
  const auto [items, nz, ny, nx] = side.extents;
  const int64_t width = side.width;
  if (side.given == Strides{}) return {items * nz * ny, width * side.used, width * nx};
  return {.count = items * nz * ny,
          .used = width * side.used,
          .pitch = width * side.given[kY],
          .width = width,
          .step = width * side.given[kX],
          .ny = ny,
          .nz = nz,
          .plane_pitch = width * side.given[kZ],
          .item_pitch = width * side.given[kBatch]};
}

void require_addressable(const Side& side) {
  int64_t last = 0;
  for (const Axis axis : {kBatch, kZ, kY, kX}) {
    const int64_t steps = side.extents[axis] - 1;
    const int64_t stride = side.given[axis];
    if (steps == 0) continue;
    if (stride < 1) {
      refuse(std::string(side.name) + "'s " + kAxes[axis] + " stride is " + to_string(stride) +
             "; it must be at least 1");
    }
    if (stride > (kMaxElements - 1 - last) / steps)
      refuse(std::string(side.name) + " spans more than 2^40 elements");
    last += steps * stride;
  }
}

// cuFFT describes an item as the corner of a dense array, whose elements are evenly spaced.
void require_nested(const Side& side) {
  std::optional<Axis> inner;
  for (const Axis axis : {kX, kY, kZ}) {
    if (side.extents[axis] == 1) continue;
    const int64_t stride = side.given[axis];
    if (inner && (stride % side.given[*inner] != 0 || stride / side.given[*inner] < side.extents[*inner])) {
      refuse(std::string(side.name) + "'s " + kAxes[axis] + " stride is " + to_string(stride) +
             "; it must be a multiple of its " + kAxes[*inner] + " stride, " + to_string(side.given[*inner]) +
             ", and at least " + to_string(side.extents[*inner] * side.given[*inner]) +
             ". Copy other layouts to a dense array");
    }
    inner = axis;
  }
}

void require_distinct(const Side& side) {
  std::array order{kX, kY, kZ, kBatch};
  std::ranges::stable_sort(order, {}, [&](Axis axis) { return side.given[axis]; });
  int64_t span = 1;
  for (const Axis axis : order) {
    if (side.extents[axis] == 1) continue;
    if (side.given[axis] < span) {
      refuse(std::string(side.name) + " must not overlap itself, so its " + kAxes[axis] + " stride, " +
             to_string(side.given[axis]) + ", must clear the " + to_string(span) +
             " elements that its smaller strides span");
    }
    span += (side.extents[axis] - 1) * side.given[axis];
  }
}

// Nothing steps along a length of 1, so that stride is chosen to keep the others nested.
Strides canonical(const Side& side) {
  Strides strides = side.given;
  const Strides dense = side.dense();
  const auto is_dense = [&](Axis axis) { return side.extents[axis] == 1 || strides[axis] == dense[axis]; };
  if (std::ranges::all_of(std::array{kBatch, kZ, kY, kX}, is_dense)) return {};
  if (side.extents[kX] == 1) strides[kX] = 1;
  for (const Axis axis : {kY, kZ, kBatch}) {
    if (side.extents[axis] == 1) strides[axis] = side.extents[axis + 1] * strides[axis + 1];
    if (axis == kY && side.extents[kY] == 1 && side.extents[kZ] > 1) strides[kY] = strides[kZ];
  }
  return strides;
}

Strides checked_strides(const Workload& workload, bool is_output) {
  const Side side(workload, is_output);
  if (side.given == Strides{}) return {};
  require_addressable(side);
  require_nested(side);
  if (is_output) require_distinct(side);
  return canonical(side);
}

// Otherwise one row's result would fall on another's input.
void require_same_rows(const Workload& workload) {
  const Side in(workload, false);
  const Side out(workload, true);
  for (const Axis axis : {kBatch, kZ, kY, kX}) {
    const int64_t read = in.strides()[axis];
    const int64_t written = out.strides()[axis];
    if (axis == kX && pads_rows(workload) ? read == 1 && written == 1
                                          : in.extents[axis] == 1 || read * in.width == written * out.width) {
      continue;
    }
    refuse(pads_rows(workload) ? "in place, both x strides must be 1, and each other stride of the real side "
                                 "twice the spectrum's"
                               : "in place, the input and the output must have the same strides");
  }
}

using Extents = std::array<int64_t, 3>;

// Zeros if it is the whole.
Extents checked_part(const Extents& part, const Extents& whole, const char* what, const char* of) {
  for (size_t i = 0; i < whole.size(); ++i) {
    if (part[i] < 1 || part[i] > whole[i]) {
      refuse(std::string(what) + " along " + kAxes[kZ + i] + " is " + to_string(part[i]) +
             "; it must be from 1 to " + of + ", " + to_string(whole[i]));
    }
  }
  return part == whole ? Extents{} : part;
}

// Leading periodic axes of length 1 do nothing, unless they alone make the spectrum complex.
std::array<Basis, 3> checked_basis(const Workload& workload) {
  std::array<Basis, 3> basis = workload.basis;
  if (workload.kind == Kind::r2r && !workload.real_modes())
    refuse("r2r needs a cosine or a sine for each axis, as in r2r-f32-512x512-dct2xdst2");
  if (std::ranges::none_of(basis, is_wall)) return {};
  if (workload.kind != Kind::r2r && workload.kind != Kind::filter)
    refuse("only the kinds r2r and filter take cosines and sines, as their data is real");
  if (workload.middle() == Middle::product && workload.real_modes() && !workload.real_factors)
    refuse("with no fft axis the spectrum is real, and so are the factors; add -real");
  bool leading = true;
  for (int a = 0; a < 3; ++a) {
    if (basis[a] == Basis::dct1 && workload.grid()[a] < 2) refuse("dct1 needs a length of at least 2");
    leading = leading && !is_wall(basis[a]) && workload.grid()[a] == 1 && a != workload.halved_axis();
    if (leading) basis[a] = Basis::none;
  }
  return basis;
}

}  // namespace

std::vector<int64_t> Workload::shape() const {
  if (nz > 1 || (walled() && basis[0] != Basis::none)) return {nz, ny, nx};
  if (ny > 1 || (walled() && basis[1] != Basis::none)) return {ny, nx};
  return {nx};
}

int Workload::halved_axis() const {
  int axis = real() ? 2 : -1;
  while (axis >= 0 && basis[axis] != Basis::fft) --axis;
  return axis;
}

std::array<int64_t, 3> Workload::whole_modes() const {
  std::array extents = grid();
  if (const int axis = halved_axis(); axis >= 0) extents[axis] = extents[axis] / 2 + 1;
  return extents;
}

std::array<int64_t, 3> Workload::data_extents() const {
  return {from[0] == 0 ? nz : from[0], from[1] == 0 ? ny : from[1], from[2] == 0 ? nx : from[2]};
}

std::array<int64_t, 3> Workload::mode_extents() const {
  std::array extents = whole_modes();
  for (size_t a = 0; a < extents.size(); ++a) extents[a] = keep[a] == 0 ? extents[a] : keep[a];
  return extents;
}

std::array<Band, 3> Workload::bands() const {
  const auto band = [&](int a) {
    const int64_t modes = mode_extents()[a];
    if (basis[a] == Basis::fft && a != halved_axis()) return Band{modes - modes / 2, modes / 2};
    return Band{modes == whole_modes()[a] ? grid()[a] : modes};
  };
  return {band(0), band(1), band(2)};
}

Strides Workload::input_strides() const { return Side(*this, false).strides(); }
Strides Workload::output_strides() const { return Side(*this, true).strides(); }

Rows Workload::spectrum() const {
  const auto [z, y, x] = whole_modes();
  const int64_t row = real_modes() ? x : 2 * x;
  return {batch * most_fields() * z * y, row, row};
}

Rows Workload::input() const { return rows_of(Side(*this, false)); }
Rows Workload::output() const { return rows_of(Side(*this, true)); }

Rows Workload::factors() const {
  const auto [z, y, x] = mode_extents();
  const int64_t row = real_factors ? x : 2 * x;
  return {middle() == Middle::product ? z * y : 0, row, row};
}

size_t Workload::bytes(const Rows& rows) const {
  if (!rows.strided()) return rows.count * rows.pitch * scalar_bytes(precision);
  const int64_t spare = pads_rows(*this) ? 2 * nf() - rows.used : 0;
  return (rows.offset(rows.scalars() - 1) + 1 + spare) * scalar_bytes(precision);
}

std::vector<Operand> Workload::operands() const {
  const auto data = [&](size_t slot, Access access) -> Operand {
    const Side side(*this, slot == kOutput);
    const Rows rows = rows_of(side);
    const int64_t count = fields_at(slot == kOutput);
    const auto [field, z, y, x] = side.strides();
    return {side.name,
            access,
            slot,
            inplace ? kInput : slot,
            precision,
            side.width,
            {batch, side.extents[kZ], side.extents[kY], side.used},
            {count * field, z, y, x},
            rows,
            bytes(rows),
            count,
            field};
  };
  std::vector<Operand> all;
  if (!code.has(Moment::before)) all.push_back(data(kInput, inplace ? Access::update : Access::read));
  if (!code.has(Moment::after)) all.push_back(data(kOutput, Access::write));
  if (middle() == Middle::product) {
    const auto [z, y, x] = mode_extents();
    all.push_back(Operand{"the table of factors", Access::read, kFactors, kFactors, precision,
                          real_factors ? 1 : 2, std::array{batch, z, y, x}, Strides{0, y * x, x, 1},
                          factors(), bytes(factors())});
  }
  for (size_t d = 0; code && d < code->operands.size(); ++d) all.push_back(declared_operand(*this, d));
  return all;
}

size_t Workload::traffic() const {
  size_t total = 0;
  for (const Operand& operand : without_strides(*this).operands())
    total += operand.slot < kFirstDeclared ? operand.bytes
                                           : operand.rows.scalars() * scalar_bytes(operand.precision);
  return total;
}

std::vector<Workload> Workload::legs() const {
  const auto leg = [&](Kind of, bool back) -> Workload {
    return {.kind = of,
            .precision = precision,
            .nz = nz,
            .ny = ny,
            .nx = nx,
            .batch = batch * fields_at(back),
            .inplace = inplace && !is_filter(),
            .basis = basis};
  };
  if (!is_filter()) return {leg(kind, false)};
  return {leg(real() ? Kind::r2c : Kind::c2c, false), leg(real() ? Kind::c2r : Kind::ic2c, true)};
}

std::optional<Workload> Workload::with_batch(int64_t items) const {
  Workload other = *this;
  other.batch = items;
  try {
    return checked(other);
  } catch (const Failure&) {
    return std::nullopt;
  }
}

Workload checked(const Workload& workload) {
  const std::array<std::pair<std::string, int64_t>, 4> sizes{
      {{"nz", workload.nz}, {"ny", workload.ny}, {"nx", workload.nx}, {"the batch", workload.batch}}};
  int64_t total = workload.most_fields();
  for (const auto& [what, size] : sizes) {
    if (size < 1) refuse(what + " is " + to_string(size) + "; it must be at least 1");
    if (size > kMaxElements / total) refuse("the shape times the batch exceeds the limit of 2^40 elements");
    total *= size;
  }
  Workload result = workload;
  result.basis = checked_basis(workload);
  require_valid_code(workload);
  result.from =
      checked_part(workload.data_extents(), workload.grid(), "in -from, the data's length", "the grid's");
  result.keep = checked_part(workload.mode_extents(), workload.whole_modes(), "in -keep, the count of modes",
                             "the spectrum's");
  if (workload.adjoint && ((workload.kind != Kind::r2c && workload.kind != Kind::c2r) || workload.inplace))
    refuse("-adjoint is only for r2c and c2r, out of place");
  if (workload.is_filter()) {
    if (workload.strided()) refuse("a filter takes no strides; copy its data to a dense array");
    if (workload.inplace && workload.fields[0] != workload.fields[1])
      refuse("-inplace needs as many fields to come out as go in");
    return result;
  }
  if (workload.real_factors) refuse("only the kinds filter and cfilter have real factors");
  result.in_strides = checked_strides(workload, false);
  result.out_strides = checked_strides(workload, true);
  if (result.windowed() && (result.strided() || result.inplace))
    refuse("a transform with -keep or -from takes no strides and no -inplace; give it two dense arrays");
  if (result.inplace) require_same_rows(result);
  return result;
}

}  // namespace fftune
