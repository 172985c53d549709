#include "harness/devices/reference.hpp"

#include <complex>
#include <kissfft/kissfft.hh>
#include <vector>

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

}  // namespace

template <class Real>
void reference_transform(const Workload& workload, const Real* in, Real* out) {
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

template void reference_transform(const Workload&, const double*, double*);
template void reference_transform(const Workload&, const long double*, long double*);

}  // namespace fftune
