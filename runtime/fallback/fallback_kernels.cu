#include "runtime/fallback/fallback_kernels.hpp"
#include "runtime/support/grid_stride.cuh"

namespace fftune {
namespace {

template <class Real>
__global__ void project(Real* spectrum, int64_t rows, int64_t nz, int64_t ny, int64_t nf, int planes) {
  for (int64_t i = first_item(); i < rows * planes; i += item_stride()) {
    const int64_t row = i / planes;
    const int64_t y = row % ny;
    const int64_t z = row / ny % nz;
    const int64_t mirror = row + ((nz - z) % nz - z) * ny + (ny - y) % ny - y;
    if (mirror < row) continue;  // one thread takes both values of a pair
    const int64_t kx = i % planes * (nf - 1);
    Real* a = spectrum + 2 * (row * nf + kx);
    Real* b = spectrum + 2 * (mirror * nf + kx);
    const Real re = a[0] / 2 + b[0] / 2;
    const Real im = a[1] / 2 - b[1] / 2;
    b[0] = re;
    b[1] = -im;
    a[0] = re;
    a[1] = im;
  }
}

template <class Real>
__global__ void multiply(const Real* from, Real* to, int64_t count, Real scale) {
  for (int64_t i = first_item(); i < count; i += item_stride()) to[i] = from[i] * scale;
}

}  // namespace

void load_fallback_kernels(Precision precision) {
  with_scalar(precision, []<class Real>(Real) {
    cudaFuncAttributes attributes{};
    for (const void* kernel :
         {reinterpret_cast<const void*>(project<Real>), reinterpret_cast<const void*>(multiply<Real>)}) {
      check(cudaFuncGetAttributes(&attributes, kernel), "load the fallback's kernels");
    }
  });
}

void project_hermitian(const Workload& workload, void* spectrum, cudaStream_t stream) {
  const int64_t rows = workload.spectrum().count;
  const int planes = workload.nx % 2 == 0 ? 2 : 1;
  with_scalar(workload.precision, [&]<class Real>(Real) {
    launch_over(rows * planes, stream, project<Real>, static_cast<Real*>(spectrum), rows, workload.nz,
                workload.ny, workload.nf(), planes);
  });
}

void scale_output(const Workload& workload, const void* from, void* to, double scale, cudaStream_t stream) {
  const int64_t count = workload.output().count * workload.output().pitch;
  with_scalar(workload.precision, [&]<class Real>(Real) {
    launch_over(count, stream, multiply<Real>, static_cast<const Real*>(from), static_cast<Real*>(to), count,
                static_cast<Real>(scale));
  });
}

}  // namespace fftune
