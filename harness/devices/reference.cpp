#include "harness/devices/reference.hpp"

#include <complex>
#include <cstring>
#include <kissfft/kissfft.hh>
#include <vector>

#include "harness/devices/host_runner.hpp"
#include "runtime/fallback/wall_steps.hpp"
#include "runtime/support/parallel.hpp"

namespace fftune {
namespace {

using Wide = std::complex<long double>;

// Transforms `lines` sequences, which read(line, i) gives and write(line, values) takes.
template <class Read, class Write>
void transform_lines(int64_t lines, int64_t length, bool inverse, const Read& read, const Write& write) {
  const int64_t parts = std::min<int64_t>(core_count(), ceil_div(lines * length, 1 << 14));
  parallel_for(parts, [&](int64_t part) {
    const kissfft<long double> fft(length, inverse);  // holds scratch space, so threads cannot share it
    std::vector<Wide> in(length);
    std::vector<Wide> out(length);
    for (int64_t line = lines * part / parts; line < lines * (part + 1) / parts; ++line) {
      for (int64_t i = 0; i < length; ++i) in[i] = read(line, i);
      if (length > 1) fft.transform(in.data(), out.data());
      write(line, length > 1 ? out : in);
    }
  });
}

template <class Real>
void transform_outer_axes(const Workload& workload, std::complex<Real>* data) {
  const int64_t total = workload.spectrum().count * workload.nf();
  for (const auto& axis :
       {std::pair(workload.ny, workload.nf()), std::pair(workload.nz, workload.ny * workload.nf())}) {
    const int64_t length = axis.first;
    const int64_t stride = axis.second;
    if (length == 1) continue;
    const auto at = [&](int64_t line, int64_t i) {
      return data + (line / stride * length + i) * stride + line % stride;
    };
    transform_lines(
        total / length, length, workload.inverse(),
        [&](int64_t line, int64_t i) { return Wide(*at(line, i)); },
        [&](int64_t line, const std::vector<Wide>& values) {
          for (int64_t i = 0; i < length; ++i) *at(line, i) = std::complex<Real>(values[i]);
        });
  }
}

template <class Real>
void transform(const Workload& workload, Real* in, Real* out) {
  using Narrow = std::complex<Real>;
  const int64_t nx = workload.nx;
  const int64_t nf = workload.nf();
  const int64_t pitch = in == out ? 2 * nf : nx;  // of a real row
  const bool c2r = workload.kind == Kind::c2r;
  auto* from = reinterpret_cast<Narrow*>(in);
  auto* to = reinterpret_cast<Narrow*>(out);
  const auto read = [&](int64_t row, int64_t i) {
    if (workload.kind == Kind::r2c) return Wide(in[row * pitch + i]);
    return Wide(i < nf ? from[row * nf + i] : std::conj(from[row * nf + nx - i]));
  };
  // Keeping only the real part of c2r's result drops the imaginary parts of kx = 0 and Nyquist.
  const auto write = [&](int64_t row, const std::vector<Wide>& values) {
    for (int64_t x = 0; c2r && x < nx; ++x) out[row * pitch + x] = static_cast<Real>(values[x].real());
    for (int64_t k = 0; !c2r && k < nf; ++k) to[row * nf + k] = Narrow(values[k]);
  };
  if (c2r) transform_outer_axes(workload, from);
  transform_lines(workload.spectrum().count, nx, workload.inverse(), read, write);
  if (!c2r) transform_outer_axes(workload, to);
}

// Calls visit(place in a whole spectrum, kx, place among the stored modes if it is one).
template <class Visitor>
void for_each_mode(const Workload& workload, const Visitor& visit) {
  const auto [z, y, x] = workload.bands();
  const Strides strides = stored_modes(workload).strides;
  const int64_t nz = workload.nz, ny = workload.ny, nf = workload.nf();
  for (int64_t row = 0; row < workload.spectrum().count; ++row) {
    const int64_t kz = row / ny % nz, ky = row % ny;
    const int64_t line =
        row / ny / nz * strides[0] + z.slot(kz, nz) * strides[1] + y.slot(ky, ny) * strides[2];
    for (int64_t kx = 0; kx < nf; ++kx) {
      const bool kept = z.holds(kz, nz) && y.holds(ky, ny) && x.holds(kx, nf);
      visit(row * nf + kx, kx, kept ? std::optional(line + x.slot(kx, nf) * strides[3]) : std::nullopt);
    }
  }
}

template <class Step>
void for_each_thread(const Walls& walls, const ThreadExtents& extents, const Step& step) {
  for (int64_t plane = 0; plane < walls.items * extents[0]; ++plane) {
    for (uint32_t y = 0; y < extents[1]; ++y) {
      for (uint32_t x = 0; x < extents[2]; ++x) step(plane / extents[0], plane % extents[0], y, x);
    }
  }
}

template <class Real>
class HostParts final : public Parts {
 public:
  HostParts() : Parts(sizeof(Real), alignof(Real)) {}

  std::unique_ptr<Executor> plan(const Workload& leg) const override {
    return make_executor(0, [leg](const Buffers& buffers, CUstream_st* /*stream*/) {
      transform(leg, static_cast<Real*>(buffers[kInput]), static_cast<Real*>(buffers.out));
    });
  }

  std::unique_ptr<Executor> load(const Program& program, const Workload& workload) const override {
    return load_on_host(program, workload, 1);
  }

  std::shared_ptr<char> allocate_zeros(size_t bytes) const override {
    return {new char[bytes](), std::default_delete<char[]>()};
  }

  void clear(void* data, size_t bytes, CUstream_st* /*stream*/) const override {
    std::memset(data, 0, bytes);
  }

  void copy_rows(const void* from, const Rows& from_rows, void* to, const Rows& to_rows, double scale,
                 CUstream_st* /*stream*/) const override {
    for (int64_t i = 0; i < from_rows.scalars(); ++i)
      static_cast<Real*>(to)[to_rows.offset(i)] = scale * static_cast<const Real*>(from)[from_rows.offset(i)];
  }

  // Its plans take any spectrum.
  void make_hermitian(const Workload& c2r, const void* from, void* to, double scale,
                      CUstream_st* stream) const override {
    if (from != to) copy_rows(from, c2r.input(), to, c2r.spectrum(), scale, stream);
  }

  void move_modes(const Workload& workload, Move move, const void* from, void* to, double scale,
                  CUstream_st* /*stream*/) const override {
    const auto* source = static_cast<const std::complex<Real>*>(from);
    auto* sink = static_cast<std::complex<Real>*>(to);
    if (move == Move::fill) std::fill_n(sink, workload.spectrum().scalars() / 2, Real{0});
    for_each_mode(workload, [&](int64_t whole, int64_t kx, std::optional<int64_t> stored) {
      if (!stored) return;
      const bool gathers = move == Move::gather;
      const double weight = 2 * kx % workload.nx == 0 ? 1 : mirrored_weight(workload);
      sink[gathers ? *stored : whole] = source[gathers ? whole : *stored] * Real(scale * weight);
    });
  }

  void multiply_spectrum(const Workload& workload, void* spectrum, const void* factors, double scale,
                         CUstream_st* /*stream*/) const override {
    const auto* by = static_cast<const Real*>(factors);
    for_each_mode(workload, [&](int64_t whole, int64_t /*kx*/, std::optional<int64_t> k) {
      std::complex<Real> factor;
      if (k) factor = workload.real_factors ? by[*k] : std::complex(by[2 * *k], by[2 * *k + 1]);
      static_cast<std::complex<Real>*>(spectrum)[whole] *= Real(scale) * factor;
    });
  }

  void order_points(const Walls& walls, bool back, const void* from, void* to,
                    CUstream_st* /*stream*/) const override {
    const auto step = for_order(walls.form, back,
                                [](auto... known) { return &order_row<Real, decltype(known)::value...>; });
    for_each_thread(walls, order_extents<Real>(walls), [&](auto... place) {
      step(walls, static_cast<const Real*>(from), static_cast<Real*>(to), place...);
    });
  }

  void turn_orbits(const Walls& walls, void* spectrum, void* stored, double scale,
                   CUstream_st* /*stream*/) const override {
    const auto step = for_turn(walls.form, walls.rank(),
                               [](auto... known) { return &turn_orbit<Real, decltype(known)::value...>; });
    for_each_thread(walls, turn_extents(walls), [&](auto... place) {
      step(walls, static_cast<Phasor<Real>*>(spectrum), static_cast<Real*>(stored), scale, place...);
    });
  }

  std::shared_ptr<void> store_table(std::span<const long double> values) const override {
    const auto table = std::make_shared<std::vector<Phasor<Real>>>();
    for (size_t i = 0; i < values.size(); i += 2) table->push_back({Real(values[i]), Real(values[i + 1])});
    return {table, table->data()};
  }
};

}  // namespace

std::shared_ptr<const Parts> host_parts() { return std::make_shared<HostParts<double>>(); }

template <class Real>
std::unique_ptr<Executor> host_reference(Workload workload, double scale, const Program& pointwise) {
  workload.inplace = false;
  return make_unfused(without_strides(workload), scale, Terms::contract, std::make_shared<HostParts<Real>>(),
                      pointwise);
}

template std::unique_ptr<Executor> host_reference<float>(Workload, double, const Program&);
template std::unique_ptr<Executor> host_reference<double>(Workload, double, const Program&);
template std::unique_ptr<Executor> host_reference<long double>(Workload, double, const Program&);

}  // namespace fftune
