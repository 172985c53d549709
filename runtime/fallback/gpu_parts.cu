#include <array>

#include "runtime/fallback/fallback.hpp"
#include "runtime/fallback/mode_kernels.cuh"
#include "runtime/fallback/wall_kernels.cuh"
#include "runtime/launch/helper_kernels.cuh"
#include "runtime/launch/launcher.hpp"

namespace fftune {
namespace {

template <class Index>
struct HalfSpectrum {
  Index rows;
  Divisor<Index> nz, ny, nf;
  Index nyquist;  // its kx, or 0 where nx is odd

  explicit HalfSpectrum(const Workload& workload)
      : rows(workload.spectrum().count),
        nz(workload.nz),
        ny(workload.ny),
        nf(workload.nf()),
        nyquist(workload.nx % 2 == 0 ? workload.nf() - 1 : 0) {}

  // The row of (-kz, -ky).
  __device__ Index mirror(Index row) const {
    const Index plane = ny.quotient(row);
    const Index y = row - plane * ny.value;
    const Index z = plane - nz.quotient(plane) * nz.value;
    return row + (z == 0 ? 0 : nz.value - 2 * z) * ny.value + (y == 0 ? 0 : ny.value - 2 * y);
  }
};

template <class Real>
__global__ void project(Real* spectrum, Rows rows, HalfSpectrum<uint64_t> shape, int planes) {
  for (uint64_t i = first_item(); i < shape.rows * planes; i += item_stride()) {
    const uint64_t row = i / planes;
    const uint64_t mirror = shape.mirror(row);
    if (mirror < row) continue;  // one thread takes both values of a pair
    const uint64_t kx = i % planes * shape.nyquist;
    Real* a = spectrum + rows.offset(2 * (row * shape.nf.value + kx));
    Real* b = spectrum + rows.offset(2 * (mirror * shape.nf.value + kx));
    const Real re = a[0] / 2 + b[0] / 2;
    const Real im = a[1] / 2 - b[1] / 2;
    b[0] = re;
    b[1] = -im;
    a[0] = re;
    a[1] = im;
  }
}

// A block copies one contiguous part, and then its first threads mend the values in it that have a mirror
// image. Testing each value instead takes more instructions than the copy has time for.
template <class Real, class Index, int kEach>
__global__ void stage(const Real* from, Real* to, HalfSpectrum<Index> shape, Real scale) {
  constexpr int kScalars = Vector<Real>::kScalars;
  constexpr Index kPart = kEach * kHelperThreads * kScalars;
  const Index first = blockIdx.x * kPart;
  const Index end = min(first + kPart, 2 * shape.rows * shape.nf.value);
  const auto place = [&](int i) { return first + (i * kHelperThreads + threadIdx.x) * kScalars; };
  Vector<Real> own[kEach];
  if (end == first + kPart && reinterpret_cast<uintptr_t>(from) % sizeof(Vector<Real>) == 0) {
    for (int i = 0; i < kEach; ++i) own[i] = *reinterpret_cast<const Vector<Real>*>(from + place(i));
  } else {
    for (int i = 0; i < kEach; ++i) {
      for (int s = 0; s < kScalars; ++s) own[i].scalars[s] = place(i) + s < end ? from[place(i) + s] : 0;
    }
  }

  // Each row has two edges: kx = 0, and the Nyquist value.
  struct Edge {
    Real* at = nullptr;
    Real re, im, mirror_re, mirror_im;
  };
  const Index first_row = shape.nf.quotient(first / 2);
  const auto edges = static_cast<unsigned>(2 * (shape.nf.quotient(end / 2 - 1) - first_row + 1));
  const auto load_edge = [&](unsigned number) {
    if (number >= edges) return Edge{};
    const Index row = first_row + number / 2;
    const Index kx = number % 2 * shape.nyquist;
    const Index at = 2 * (row * shape.nf.value + kx);
    const Real* mirror = from + 2 * (shape.mirror(row) * shape.nf.value + kx);
    return at >= first && at < end ? Edge{to + at, from[at], from[at + 1], mirror[0], mirror[1]} : Edge{};
  };
  Edge edge = load_edge(threadIdx.x);

  for (int i = 0; i < kEach; ++i) {
    for (Real& scalar : own[i].scalars) scalar *= scale;
    if (place(i) < end) *reinterpret_cast<Vector<Real>*>(to + place(i)) = own[i];
  }
  __syncthreads();
  for (unsigned number = threadIdx.x; number < edges; edge = load_edge(number += kHelperThreads)) {
    if (!edge.at) continue;
    *reinterpret_cast<Vector<Real, 2>*>(edge.at) = {(edge.re / 2 + edge.mirror_re / 2) * scale,
                                                    (edge.im / 2 - edge.mirror_im / 2) * scale};
  }
}

// Nested loops over two buffers, the fastest first. Steps count scalars.
struct Walk {
  struct Loop {
    uint64_t count, from_step, to_step;
  };
  static constexpr int kMaxLoops = 5;
  Loop loops[kMaxLoops];
  int depth = 0;
};

// In the order of the destination's addresses, with loops that continue each other joined.
Walk walk_between(const Rows& from, const Rows& to) {
  const Rows shape = from.strided() ? from : to.strided() ? to : Rows{.width = 1, .ny = from.count, .nz = 1};
  const auto steps = [&](const Rows& rows) -> std::array<int64_t, Walk::kMaxLoops> {
    if (rows.strided()) return {1, rows.step, rows.pitch, rows.plane_pitch, rows.item_pitch};
    return {1, shape.width, rows.pitch, shape.ny * rows.pitch, shape.nz * shape.ny * rows.pitch};
  };
  const std::array counts{shape.width, from.used / shape.width, shape.ny, shape.nz,
                          from.count / shape.ny / shape.nz};
  std::array<Walk::Loop, Walk::kMaxLoops> loops;
  for (size_t i = 0; i < loops.size(); ++i)
    loops[i] = {uint64_t(counts[i]), uint64_t(steps(from)[i]), uint64_t(steps(to)[i])};
  std::sort(loops.begin(), loops.end(), [](const auto& a, const auto& b) { return a.to_step < b.to_step; });
  Walk walk{{{1, 1, 1}}, 1};
  for (const Walk::Loop& loop : loops) {
    Walk::Loop& last = walk.loops[walk.depth - 1];
    if (loop.from_step == last.count * last.from_step && loop.to_step == last.count * last.to_step) {
      last.count *= loop.count;
    } else if (loop.count > 1) {
      walk.loops[walk.depth++] = loop;
    }
  }
  return walk;
}

// The first loop is contiguous, and its count and all other steps are multiples of kScalars.
template <class Real, int kScalars>
__global__ void copy(const Real* from, Real* to, Walk walk, uint64_t vectors, Real scale) {
  for (uint64_t i = first_item(); i < vectors; i += item_stride()) {
    uint64_t rest = i * kScalars;
    uint64_t source = 0;
    uint64_t sink = 0;
#pragma unroll
    for (int d = 0; d < Walk::kMaxLoops && d < walk.depth; ++d) {
      const Walk::Loop& loop = walk.loops[d];
      const uint64_t outer = d + 1 == walk.depth ? 0 : rest / loop.count;
      source += (rest - outer * loop.count) * loop.from_step;
      sink += (rest - outer * loop.count) * loop.to_step;
      rest = outer;
    }
    auto vector = *reinterpret_cast<const Vector<Real, kScalars>*>(from + source);
    for (Real& scalar : vector.scalars) scalar *= scale;
    *reinterpret_cast<Vector<Real, kScalars>*>(to + sink) = vector;
  }
}

// Each thread applies the factors of one vector to this many items.
constexpr int kItemsPerThread = 4;

template <class Real, int kValues, bool kRealFactors>
__global__ void multiply(Real* spectrum, const Real* factors, uint64_t per_item, uint64_t batch, Real scale) {
  using Data = Vector<Real, 2 * kValues>;
  using Factors = Vector<Real, kRealFactors ? kValues : 2 * kValues>;
  const bool aligned = reinterpret_cast<uintptr_t>(factors) % sizeof(Factors) == 0;
  const uint64_t count = (batch + kItemsPerThread - 1) / kItemsPerThread * per_item;
  for (uint64_t i = first_item(); i < count; i += item_stride()) {
    const uint64_t group = i < per_item ? 0 : i / per_item;
    const uint64_t at = i - group * per_item;
    const uint64_t first = group * kItemsPerThread;
    Data* data = reinterpret_cast<Data*>(spectrum) + first * per_item + at;
    Data items[kItemsPerThread];
    for (int b = 0; b < kItemsPerThread; ++b) {
      if (first + b < batch) items[b] = data[b * per_item];
    }
    Factors by;
    if (aligned) {
      by = reinterpret_cast<const Factors*>(factors)[at];
    } else {
      for (int s = 0; s < Factors::kScalars; ++s) by.scalars[s] = factors[at * Factors::kScalars + s];
    }
    for (Real& scalar : by.scalars) scalar *= scale;
    for (int b = 0; b < kItemsPerThread; ++b) {
      if (first + b >= batch) break;
      Data product;
      for (int v = 0; v < kValues; ++v) {
        const Real re = items[b].scalars[2 * v];
        const Real im = items[b].scalars[2 * v + 1];
        if constexpr (kRealFactors) {
          product.scalars[2 * v] = re * by.scalars[v];
          product.scalars[2 * v + 1] = im * by.scalars[v];
        } else {
          product.scalars[2 * v] = re * by.scalars[2 * v] - im * by.scalars[2 * v + 1];
          product.scalars[2 * v + 1] = re * by.scalars[2 * v + 1] + im * by.scalars[2 * v];
        }
      }
      data[b * per_item] = product;
    }
  }
}

// CUDA loads kernels lazily, which may allocate. This does it ahead of the first launch.
template <class Kernel>
void preload(Kernel* kernel) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(kernel)),
        "load the fallback's kernels");
}

template <class Real>
class GpuParts final : public Parts {
 public:
  explicit GpuParts(bool patient) : Parts(sizeof(Real), 2 * sizeof(Real)), patient_(patient) {
    preload(project<Real>);
    preload(visit_modes<Real, uint32_t>);
    preload(visit_modes<Real, uint64_t>);
    preload(stage<Real, uint32_t, 1>);
    preload(stage<Real, uint64_t, 4>);
    for (const int scalars : {1, 2, 4}) preload(copy_kernel(scalars));
    for (const bool wide : {false, true}) {
      for (const bool real_factors : {false, true}) preload(multiply_kernel(wide, real_factors));
    }
  }

  std::unique_ptr<Executor> plan(const Workload& leg) const override {
    return std::make_unique<CufftPlan>(leg, patient_);
  }

  std::unique_ptr<Executor> load(const Program& program, const Workload& workload) const override {
    return std::make_unique<Launcher>(program, workload, 1);
  }

  std::shared_ptr<char> allocate_zeros(size_t bytes) const override {
    DeviceMemory zeros = allocate_on_device(bytes);
    const Stream stream = make_stream();
    clear(zeros.get(), bytes, stream.get());
    check(cudaStreamSynchronize(stream.get()), "pad with zeros");
    return zeros;
  }

  void clear(void* data, size_t bytes, cudaStream_t stream) const override {
    check(cudaMemsetAsync(data, 0, bytes, stream), "pad with zeros");
  }

  void copy_rows(const void* from, const Rows& from_rows, void* to, const Rows& to_rows, double scale,
                 cudaStream_t stream) const override {
    const bool flat = !from_rows.strided() && !to_rows.strided() && from_rows.pitch == to_rows.pitch;
    const uint64_t scalars = flat ? from_rows.count * from_rows.pitch : from_rows.scalars();
    if (flat && scale == 1) {
      check(cudaMemcpyAsync(to, from, scalars * sizeof(Real), cudaMemcpyDeviceToDevice, stream),
            "copy for cuFFT");
      return;
    }
    const Walk walk = flat ? Walk{{{scalars, 1, 1}}, 1} : walk_between(from_rows, to_rows);
    uint64_t bits = Vector<Real>::kScalars | walk.loops[0].count |
                    (reinterpret_cast<uintptr_t>(from) | reinterpret_cast<uintptr_t>(to)) / sizeof(Real);
    for (int d = 1; d < walk.depth; ++d) bits |= walk.loops[d].from_step | walk.loops[d].to_step;
    const uint64_t width = bits & -bits;  // the largest power of two that divides them all
    launch_over(scalars / width, stream, copy_kernel(width), static_cast<const Real*>(from),
                static_cast<Real*>(to), walk, scalars / width, static_cast<Real>(scale));
  }

  // Replaces the kx = 0 and Nyquist planes by their Hermitian parts. That is what dropping their imaginary
  // parts after the outer inverse transforms amounts to.
  void make_hermitian(const Workload& c2r, const void* from, void* to, double scale,
                      cudaStream_t stream) const override {
    const Rows rows = c2r.input();
    if (from == to || rows.strided()) {
      if (from != to) copy_rows(from, rows, to, c2r.spectrum(), scale, stream);
      const int planes = c2r.nx % 2 == 0 ? 2 : 1;
      launch_over(rows.count * planes, stream, project<Real>, static_cast<Real*>(to),
                  from == to ? rows : c2r.spectrum(), HalfSpectrum<uint64_t>(c2r), planes);
      return;
    }
    const auto bytes = static_cast<int64_t>(c2r.bytes(rows));
    const auto launch = [&]<class Index>(auto* kernel, Index, int vectors_each) {
      launch_blocks(ceil_div(bytes, sizeof(Vector<Real>) * vectors_each * kHelperThreads), stream, kernel,
                    static_cast<const Real*>(from), static_cast<Real*>(to), HalfSpectrum<Index>(c2r),
                    static_cast<Real>(scale));
    };
    bytes <= kLargeCopyBytes ? launch(stage<Real, uint32_t, 1>, uint32_t{}, 1)
                             : launch(stage<Real, uint64_t, 4>, uint64_t{}, 4);
  }

  void move_modes(const Workload& workload, Move move, const void* from, void* to, double scale,
                  cudaStream_t stream) const override {
    const bool gathers = move == Move::gather;
    void* source = const_cast<void*>(from);
    enqueue_modes<Real>(workload, move, gathers ? source : to, gathers ? to : source, scale, stream);
  }

  void multiply_spectrum(const Workload& workload, void* spectrum, const void* factors, double scale,
                         cudaStream_t stream) const override {
    if (workload.truncated())
      return enqueue_modes<Real>(workload, Move::fill, spectrum, const_cast<void*>(factors), scale, stream);
    const int64_t values = workload.nz * workload.ny * workload.nf();
    const bool wide =
        values % kValuesPerVector == 0 && reinterpret_cast<uintptr_t>(spectrum) % sizeof(Vector<Real>) == 0;
    const int64_t per_item = wide ? values / kValuesPerVector : values;
    launch_over(ceil_div(workload.batch, kItemsPerThread) * per_item, stream,
                multiply_kernel(wide, workload.real_factors), static_cast<Real*>(spectrum),
                static_cast<const Real*>(factors), per_item, workload.batch, static_cast<Real>(scale));
  }

  void prepare(const Walls& walls) const override {
    for (const bool back : {false, true}) preload(order_kernel<Real>(walls.form, back));
    preload(turn_kernel<Real>(walls.form, walls.rank()));
  }

  void order_points(const Walls& walls, bool back, const void* from, void* to,
                    cudaStream_t stream) const override {
    const Threads threads(walls.items, order_extents<Real>(walls));
    launch_blocks(threads.blocks(), stream, order_kernel<Real>(walls.form, back), walls, threads,
                  static_cast<const Real*>(from), static_cast<Real*>(to));
  }

  void turn_orbits(const Walls& walls, void* spectrum, void* stored, double scale,
                   cudaStream_t stream) const override {
    const Threads threads(walls.items, turn_extents(walls));
    launch_blocks(threads.blocks(), stream, turn_kernel<Real>(walls.form, walls.rank()), walls, threads,
                  static_cast<Phasor<Real>*>(spectrum), static_cast<Real*>(stored), static_cast<Real>(scale));
  }

  std::shared_ptr<void> store_table(std::span<const long double> values) const override {
    const std::vector<Real> rounded(values.begin(), values.end());
    const size_t bytes = rounded.size() * sizeof(Real);
    DeviceMemory table = allocate_on_device(bytes);
    const Stream stream = make_stream();
    check(cudaMemcpyAsync(table.get(), rounded.data(), bytes, cudaMemcpyHostToDevice, stream.get()),
          "upload twiddles");
    check(cudaStreamSynchronize(stream.get()), "upload twiddles");
    return table;
  }

 private:
  static constexpr int kValuesPerVector = Vector<Real>::kScalars / 2;

  // For vectors of 1, 2 and, in f32, 4 scalars.
  static auto copy_kernel(uint64_t scalars) {
    return scalars == 1 ? copy<Real, 1> : scalars == 2 ? copy<Real, 2> : copy<Real, Vector<Real>::kScalars>;
  }

  static auto multiply_kernel(bool wide, bool real_factors) {
    if (wide)
      return real_factors ? multiply<Real, kValuesPerVector, true> : multiply<Real, kValuesPerVector, false>;
    return real_factors ? multiply<Real, 1, true> : multiply<Real, 1, false>;
  }

  bool patient_;
};

}  // namespace

std::unique_ptr<Parts> gpu_parts(Precision precision, bool patient) {
  if (precision == Precision::f32) return std::make_unique<GpuParts<float>>(patient);
  return std::make_unique<GpuParts<double>>(patient);
}

}  // namespace fftune
