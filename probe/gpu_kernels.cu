#include "probe/gpu_kernels.hpp"
#include "runtime/launch/helper_kernels.cuh"

namespace fftune {
namespace {

constexpr long long kPauseCycles = 150'000;
constexpr int kValuesPerThread = 64;  // in reductions, so that few atomics meet

using Word = unsigned long long;

struct alignas(16) Words {
  Word low, high;
};

__global__ void write_noise(View view, Noise noise) {
  for (int64_t i = first_item(); i < view.rows.scalars(); i += item_stride()) view.set(i, noise(i));
}

__global__ void sum_words(const uint32_t* words, int64_t count, Word* total) {
  Word sum = 0;
  for (int64_t i = first_item(); i < count; i += item_stride()) sum += checksum_share(words[i], i);
  atomicAdd(total, sum);
}

__global__ void measure(View result, View reference, double scale, double tolerance, Distance* total) {
  Distance distance;
  for (int64_t i = first_item(); i < result.rows.scalars(); i += item_stride()) {
    distance.add(result.get(i), scale * reference.get(i), tolerance);
  }
  atomicAdd(&total->error_squares, distance.error_squares);
  atomicAdd(&total->reference_squares, distance.reference_squares);
  // Doubles that are not negative are ordered as their bits are.
  atomicMax(reinterpret_cast<Word*>(&total->excess), __builtin_bit_cast(Word, distance.excess));
}

// Each block takes one contiguous part, and each thread has all its loads in flight together.
template <int kEach>
__global__ void copy(Words* to, const Words* from, int64_t count) {
  const int64_t first = int64_t{blockIdx.x} * (kEach * kHelperThreads) + threadIdx.x;
  Words values[kEach];
  for (int i = 0; i < kEach; ++i) {
    if (first + i * kHelperThreads < count) values[i] = from[first + i * kHelperThreads];
  }
  for (int i = 0; i < kEach; ++i) {
    if (first + i * kHelperThreads < count) to[first + i * kHelperThreads] = values[i];
  }
}

// A value past the end of `to` is stored only if it has bits that no number has, so it is loaded all the
// same.
template <int kEach>
__global__ void read_and_write(Words* to, int64_t to_count, const Words* from, int64_t from_count) {
  const int64_t first = int64_t{blockIdx.x} * (kEach * kHelperThreads) + threadIdx.x;
  Words values[kEach]{};
  for (int i = 0; i < kEach; ++i) {
    if (first + i * kHelperThreads < from_count) values[i] = from[first + i * kHelperThreads];
  }
  for (int i = 0; i < kEach; ++i) {
    const int64_t at = first + i * kHelperThreads;
    if (at < to_count || ~(values[i].low & values[i].high) == 0) to[at < to_count ? at : 0] = values[i];
  }
}

__device__ void dawdle() {
  for (const long long start = clock64(); clock64() - start < kPauseCycles;) {
  }
}

__global__ void late_copy(Words* to, const Words* from, int64_t count) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
  dawdle();
  for (int64_t i = first_item(); i < count; i += item_stride()) to[i] = from[i];
}

__global__ void nothing() {}
__global__ void pause() { dawdle(); }

int64_t vectors(size_t bytes) { return ceil_div(static_cast<int64_t>(bytes), sizeof(Words)); }

}  // namespace

void enqueue_noise(const View& view, const Noise& noise, cudaStream_t stream) {
  launch_over(view.rows.scalars(), stream, write_noise, view, noise);
}

void enqueue_checksum(const void* data, size_t bytes, uint64_t* sum, cudaStream_t stream) {
  const auto words = static_cast<int64_t>(bytes / 4);
  launch_over(words / kValuesPerThread, stream, sum_words, static_cast<const uint32_t*>(data), words,
              reinterpret_cast<Word*>(sum));
}

void enqueue_distance(const View& result, const View& reference, double scale, double relative_tolerance,
                      Distance* distance, cudaStream_t stream) {
  launch_over(result.rows.scalars() / kValuesPerThread, stream, measure, result, reference, scale,
              relative_tolerance, distance);
}

void enqueue_copy(void* to, const void* from, size_t bytes, cudaStream_t stream) {
  const bool large = bytes > size_t{kLargeCopyBytes};
  launch_blocks(ceil_div(vectors(bytes), (large ? 4 : 1) * kHelperThreads), stream, large ? copy<4> : copy<1>,
                static_cast<Words*>(to), static_cast<const Words*>(from), vectors(bytes));
}

void enqueue_read_and_write(void* to, size_t to_bytes, const void* from, size_t from_bytes,
                            cudaStream_t stream) {
  constexpr int kEach = 4;
  launch_blocks(ceil_div(vectors(std::max(to_bytes, from_bytes)), kEach * kHelperThreads), stream,
                read_and_write<kEach>, static_cast<Words*>(to), vectors(to_bytes),
                static_cast<const Words*>(from), vectors(from_bytes));
}

void enqueue_late_copy(void* to, const void* from, size_t bytes, cudaStream_t stream) {
  constexpr int64_t kThreads = 4096;  // few, so that the successor's blocks find room beside them
  launch_over(kThreads, stream, late_copy, static_cast<Words*>(to), static_cast<const Words*>(from),
              vectors(bytes));
}

void enqueue_nothing(cudaStream_t stream) { launch_over(1, stream, nothing); }
void enqueue_pause(cudaStream_t stream) { launch_over(1, stream, pause); }

}  // namespace fftune
