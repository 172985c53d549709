#include "runtime/fallback/fallback_kernels.hpp"
#include "runtime/support/grid_stride.cuh"

namespace fftune {
namespace {

// Unsigned, since that divides faster.
struct HalfSpectrum {
  uint64_t rows, nz, ny, nf;
  uint64_t nyquist;  // its kx, or 0 where nx is odd

  explicit HalfSpectrum(const Workload& workload)
      : rows(workload.spectrum().count),
        nz(workload.nz),
        ny(workload.ny),
        nf(workload.nf()),
        nyquist(workload.nx % 2 == 0 ? nf - 1 : 0) {}

  // The row of (-kz, -ky).
  __device__ uint64_t mirror(uint64_t row) const {
    const uint64_t y = row % ny;
    const uint64_t z = row / ny % nz;
    return row + (z == 0 ? 0 : nz - 2 * z) * ny + (y == 0 ? 0 : ny - 2 * y);
  }
};

template <class Real>
struct alignas(16) Vector {
  static constexpr int kScalars = 16 / sizeof(Real);
  static constexpr int kValues = kScalars / 2;
  Real scalars[kScalars];
};

template <class Real>
__global__ void project(Real* spectrum, HalfSpectrum shape, int planes) {
  for (uint64_t i = first_item(); i < shape.rows * planes; i += item_stride()) {
    const uint64_t row = i / planes;
    const uint64_t mirror = shape.mirror(row);
    if (mirror < row) continue;  // one thread takes both values of a pair
    const uint64_t kx = i % planes * shape.nyquist;
    Real* a = spectrum + 2 * (row * shape.nf + kx);
    Real* b = spectrum + 2 * (mirror * shape.nf + kx);
    const Real re = a[0] / 2 + b[0] / 2;
    const Real im = a[1] / 2 - b[1] / 2;
    b[0] = re;
    b[1] = -im;
    a[0] = re;
    a[1] = im;
  }
}

template <class Real>
__global__ void stage(const Real* from, Vector<Real>* to, HalfSpectrum shape, Real scale) {
  constexpr int kScalars = Vector<Real>::kScalars;
  constexpr int kValues = Vector<Real>::kValues;
  const uint64_t count = shape.rows * shape.nf;
  const bool aligned = reinterpret_cast<uintptr_t>(from) % sizeof(Vector<Real>) == 0;
  for (uint64_t i = first_item(); i * kValues < count; i += item_stride()) {
    const uint64_t first = i * kValues;
    Vector<Real> own;
    if (aligned && first + kValues <= count) {
      own = reinterpret_cast<const Vector<Real>*>(from)[i];
    } else {
      for (int s = 0; s < kScalars; ++s) own.scalars[s] = 2 * first + s < 2 * count ? from[2 * first + s] : 0;
    }
    // Nothing is used until all is loaded, so that the loads wait together.
    Vector<Real> mirrored{};
    bool paired[kValues];
    uint64_t row = first / shape.nf;
    uint64_t kx = first - row * shape.nf;
    for (int v = 0; v < kValues; ++v) {
      paired[v] = (kx == 0 || kx == shape.nyquist) && row < shape.rows;
      if (paired[v]) {
        const Real* other = from + 2 * (shape.mirror(row) * shape.nf + kx);
        mirrored.scalars[2 * v] = other[0];
        mirrored.scalars[2 * v + 1] = other[1];
      }
      const bool last = kx + 1 == shape.nf;
      row += last ? 1 : 0;
      kx = last ? 0 : kx + 1;
    }
    for (int s = 0; s < kScalars; ++s) {
      const Real other = s % 2 == 0 ? mirrored.scalars[s] : -mirrored.scalars[s];
      own.scalars[s] = (paired[s / 2] ? own.scalars[s] / 2 + other / 2 : own.scalars[s]) * scale;
    }
    to[i] = own;
  }
}

template <class Real>
__global__ void multiply(const Real* from, Rows rows, Real* to, int64_t to_pitch, Real scale) {
  for (int64_t i = first_item(); i < rows.count * rows.used; i += item_stride()) {
    const int64_t row = rows.count == 1 ? 0 : i / rows.used;
    to[i + row * (to_pitch - rows.used)] = from[i + row * (rows.pitch - rows.used)] * scale;
  }
}

}  // namespace

void load_fallback_kernels(Precision precision) {
  with_scalar(precision, []<class Real>(Real) {
    cudaFuncAttributes attributes{};
    for (const void* kernel :
         {reinterpret_cast<const void*>(project<Real>), reinterpret_cast<const void*>(stage<Real>),
          reinterpret_cast<const void*>(multiply<Real>)}) {
      check(cudaFuncGetAttributes(&attributes, kernel), "load the fallback's kernels");
    }
  });
}

void project_hermitian(const Workload& workload, void* spectrum, cudaStream_t stream) {
  const int planes = workload.nx % 2 == 0 ? 2 : 1;
  with_scalar(workload.precision, [&]<class Real>(Real) {
    launch_over(workload.spectrum().count * planes, stream, project<Real>, static_cast<Real*>(spectrum),
                HalfSpectrum(workload), planes);
  });
}

void stage_spectrum(const Workload& workload, const void* from, void* to, double scale, cudaStream_t stream) {
  with_scalar(workload.precision, [&]<class Real>(Real) {
    launch_over(ceil_div(workload.spectrum().count * workload.nf(), Vector<Real>::kValues), stream,
                stage<Real>, static_cast<const Real*>(from), static_cast<Vector<Real>*>(to),
                HalfSpectrum(workload), static_cast<Real>(scale));
  });
}

void copy_rows(Precision precision, const void* from, const Rows& rows, void* to, int64_t to_pitch,
               double scale, cudaStream_t stream) {
  const int64_t scalars = rows.count * rows.pitch;
  const bool same_pitch = to_pitch == rows.pitch;
  if (same_pitch && scale == 1) {
    if (to == from) return;
    check(cudaMemcpyAsync(to, from, scalars * scalar_bytes(precision), cudaMemcpyDeviceToDevice, stream),
          "copy for cuFFT");
    return;
  }
  const Rows walked = same_pitch ? Rows{1, scalars, scalars} : rows;
  with_scalar(precision, [&]<class Real>(Real) {
    launch_over(walked.count * walked.used, stream, multiply<Real>, static_cast<const Real*>(from), walked,
                static_cast<Real*>(to), to_pitch, static_cast<Real>(scale));
  });
}

}  // namespace fftune
