#include "dropin/serving/check.hpp"

#include <cmath>
#include <vector>

#include "runtime/support/failure.hpp"

namespace fftune {
namespace {

template <class Scalar>
std::optional<double> distance(Gpu& gpu, const Workload& workload, const void* ours, const void* cuffts,
                               CUstream_st* stream) {
  const Rows rows = workload.output();
  const size_t bytes = workload.bytes(rows);
  std::vector<Scalar> got(bytes / sizeof(Scalar));
  std::vector<Scalar> expected(got.size());
  gpu.copy(got.data(), ours, bytes, stream);
  gpu.copy(expected.data(), cuffts, bytes, stream);
  long double error = 0;
  long double norm = 0;
  for (int64_t i = 0; i < rows.scalars(); ++i) {
    const int64_t at = rows.offset(i);
    const long double value = expected[at];
    error += (got[at] - value) * (got[at] - value);
    norm += value * value;
  }
  if (!std::isfinite(norm)) return std::nullopt;
  if (std::isnan(error)) return INFINITY;
  return error == 0 ? 0 : static_cast<double>(std::sqrt(error / norm));
}

}  // namespace

std::optional<double> run_beside_cufft(Gpu& gpu, const Executor& plan, const CufftCall& cufft,
                                       const Workload& workload, const Buffers& buffers,
                                       CUstream_st* stream) {
  std::shared_ptr<void> in;
  std::shared_ptr<void> out;
  try {
    // cuFFT may write to a row's padding, and the last row of a strided array is counted without it.
    const auto room_for = [&](const Rows& rows) {
      return gpu.allocate(workload.bytes(rows) + rows.pitch * scalar_bytes(workload.precision));
    };
    in = room_for(workload.input());
    out = workload.inplace ? in : room_for(workload.output());
    gpu.copy(in.get(), buffers.in, workload.bytes(workload.input()), stream);
  } catch (const Failure&) {
    out = nullptr;
  }
  plan.enqueue(buffers, stream);
  if (!out || cufft(in.get(), out.get()) != CUFFT_SUCCESS) return std::nullopt;
  try {
    const auto measure = workload.precision == Precision::f32 ? distance<float> : distance<double>;
    return measure(gpu, workload, buffers.out, out.get(), stream);
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace fftune
