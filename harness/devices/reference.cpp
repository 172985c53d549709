#include "harness/devices/reference.hpp"

#include <complex>
#include <kissfft/kissfft.hh>
#include <vector>

#include "runtime/fallback/filter_steps.hpp"
#include "runtime/model/program.hpp"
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
void transform(const Workload& workload, const Real* in, Real* out) {
  using Narrow = std::complex<Real>;
  const int64_t rows = workload.spectrum().count;
  const int64_t nx = workload.nx;
  const int64_t nf = workload.nf();
  const auto* complex_in = reinterpret_cast<const Narrow*>(in);
  if (workload.kind == Kind::c2r) {
    std::vector<Narrow> spectrum(complex_in, complex_in + rows * nf);
    transform_outer_axes(workload, spectrum.data());
    // Keeping only the result's real part drops the imaginary parts of kx = 0 and Nyquist.
    transform_lines(
        rows, nx, true,
        [&](int64_t row, int64_t k) {
          return Wide(k < nf ? spectrum[row * nf + k] : std::conj(spectrum[row * nf + nx - k]));
        },
        [&](int64_t row, const std::vector<Wide>& values) {
          for (int64_t x = 0; x < nx; ++x) out[row * nx + x] = static_cast<Real>(values[x].real());
        });
    return;
  }
  auto* spectrum = reinterpret_cast<Narrow*>(out);
  transform_lines(
      rows, nx, workload.inverse(),
      [&](int64_t row, int64_t x) {
        return workload.real() ? Wide(in[row * nx + x]) : Wide(complex_in[row * nx + x]);
      },
      [&](int64_t row, const std::vector<Wide>& values) {
        for (int64_t k = 0; k < nf; ++k) spectrum[row * nf + k] = Narrow(values[k]);
      });
  transform_outer_axes(workload, spectrum);
}

template <class Real>
void filter(const Workload& workload, const Real* in, const Real* factors, Real* out) {
  const Workload one = workload.with_batch(1).value();
  const Workload forward = transform_of(one, false);
  const Rows corner = corner_of(one, forward.signal().pitch);
  const int64_t scalars = corner.scalars();
  std::vector<Real> grid;
  std::vector<std::complex<Real>> spectrum(forward.spectrum().scalars() / 2);
  for (int64_t item = 0; item < workload.batch; ++item) {
    grid.assign(forward.signal().scalars(), 0);
    for (int64_t i = 0; i < scalars; ++i) grid[corner.offset(i)] = in[item * scalars + i];
    transform(forward, grid.data(), reinterpret_cast<Real*>(spectrum.data()));
    for (size_t k = 0; k < spectrum.size(); ++k) {
      spectrum[k] *= workload.real_factors ? factors[k] : std::complex(factors[2 * k], factors[2 * k + 1]);
    }
    transform(transform_of(one, true), reinterpret_cast<const Real*>(spectrum.data()), grid.data());
    for (int64_t i = 0; i < scalars; ++i) out[item * scalars + i] = grid[corner.offset(i)];
  }
}

}  // namespace

template <class Real>
void reference_transform(const Workload& workload, const Real* in, Real* out, const Real* factors) {
  workload.is_filter() ? filter(workload, in, factors, out) : transform(workload, in, out);
}

template void reference_transform(const Workload&, const double*, double*, const double*);
template void reference_transform(const Workload&, const long double*, long double*, const long double*);

}  // namespace fftune
