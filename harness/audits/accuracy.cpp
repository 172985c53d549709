#include "harness/audits/accuracy.hpp"

#include <cmath>
#include <numeric>

#include "harness/devices/reference.hpp"
#include "probe/checks/validation.hpp"
#include "runtime/support/cuda.hpp"
#include "runtime/support/parallel.hpp"

namespace fftune {
namespace {

constexpr double kDecayDecades = 12;  // from the lowest wavenumber to the highest on an axis
constexpr double kWideDecades = 8;    // either side of 1

// Calls visit(i) for each i below `count`, on all cores.
template <class Visitor>
void for_each_index(int64_t count, const Visitor& visit) {
  constexpr int64_t kBatch = 1 << 16;
  parallel_for(ceil_div(count, kBatch), [&](int64_t part) {
    for (int64_t i = part * kBatch; i < std::min(count, (part + 1) * kBatch); ++i) visit(i);
  });
}

// For an inverse transform.
Exact decaying_spectrum(const Workload& workload) {
  const Noise noise{1};
  const auto frequency = [](int64_t k, int64_t n) {
    return 2.0 * static_cast<double>(std::min(k, n - k)) / static_cast<double>(n);
  };
  const std::array extents = workload.mode_extents();
  const std::array bands = workload.bands();
  const std::array grid{workload.nz, workload.ny, workload.nx};
  const auto along = [&](size_t axis, int64_t slots) {
    return frequency(bands[axis].index(slots % extents[axis], grid[axis]), grid[axis]);
  };
  Exact spectrum(workload.input().scalars());
  for_each_index(std::ssize(spectrum), [&](int64_t i) {
    const int64_t row = i / 2 / extents[2];
    const double radius = std::hypot(along(2, i / 2), along(1, row), along(0, row / extents[1]));
    spectrum[i] = noise(i) * std::pow(10, -kDecayDecades * radius);
  });
  return spectrum;
}

// Makes X[-k] the conjugate of X[k] where a half spectrum holds both.
void mirror_planes(const Workload& workload, Exact& spectrum) {
  const int64_t ny = workload.ny;
  const int64_t nz = workload.nz;
  for (int64_t row = 0; row < workload.spectrum().count; ++row) {
    const int64_t mirror = (row / ny / nz * nz + (nz - row / ny % nz) % nz) * ny + (ny - row % ny) % ny;
    if (mirror < row) continue;
    for (const int64_t kx : {int64_t{0}, workload.nx % 2 == 0 ? workload.nx / 2 : 0}) {
      const long double* from = &spectrum[2 * (row * workload.nf() + kx)];
      long double* to = &spectrum[2 * (mirror * workload.nf() + kx)];
      to[0] = from[0];
      to[1] = to == from ? 0 : -from[1];
    }
  }
}

// Empty unless the middle is a product.
Exact factors_of(const Workload& workload) {
  const Noise noise = factor_noise(1, workload.precision);
  Exact factors(workload.factors().scalars());
  for_each_index(std::ssize(factors), [&](int64_t i) { factors[i] = noise(i); });
  return factors;
}

template <class Real>
Exact run_as(const Workload& workload, const Executor& executor, const Exact& input) {
  const std::vector<Operand> operands = workload.operands();
  const Exact factors = factors_of(workload);
  const DeviceMemory workspace = allocate_on_device(executor.workspace_bytes());
  Buffers buffers{.workspace = workspace.get()};
  std::array<DeviceMemory, kMaxOperands> arrays;
  for (size_t o = 0; o < operands.size(); ++o) {
    const Operand& operand = operands[o];
    if (operand.array == o) arrays[o] = allocate_on_device(operand.bytes);
    buffers.set(o, arrays[operand.array].get());
    if (operand.access == Access::write) continue;
    const Exact& values = operand.shared() ? factors : input;
    std::vector<Real> staged(operand.bytes / sizeof(Real));
    for (int64_t i = 0; i < operand.rows.scalars(); ++i)
      staged[operand.rows.offset(i)] = static_cast<Real>(values[i]);
    check(cudaMemcpy(buffers[o], staged.data(), operand.bytes, cudaMemcpyHostToDevice), "upload the input");
  }
  const Operand& to = operands[kOutput];
  std::vector<Real> staged(to.bytes / sizeof(Real));
  executor.enqueue(buffers, nullptr);
  check(cudaMemcpy(staged.data(), buffers.out, to.bytes, cudaMemcpyDeviceToHost), "run the transform");
  Exact result(to.rows.scalars());
  for_each_index(std::ssize(result), [&](int64_t i) { result[i] = staged[to.rows.offset(i)]; });
  return result;
}

// A signal with a decaying spectrum, or that spectrum for an inverse transform.
Exact decaying_input(const Workload& workload) {
  if (workload.inverse()) return decaying_spectrum(without_strides(workload));
  const auto [nz, ny, nx] = workload.data_extents();
  const Workload inverse{
      workload.real() ? Kind::c2r : Kind::ic2c, workload.precision, nz, ny, nx, workload.batch};
  return exact_transform(inverse, decaying_spectrum(inverse));
}

// Gives items that overlap the values which the buffer will hold.
void reconcile_items(const Workload& workload, Exact& input) {
  const Rows rows = workload.input();
  Exact buffer(workload.bytes(rows) / scalar_bytes(workload.precision));
  for (int64_t i = 0; i < rows.scalars(); ++i) buffer[rows.offset(i)] = input[i];
  for (int64_t i = 0; i < rows.scalars(); ++i) input[i] = buffer[rows.offset(i)];
}

}  // namespace

Workload opposite(Workload workload) {
  if (workload.walled()) {
    for (Basis& basis : workload.basis) basis = inverse_of(basis);
  } else if (workload.real()) {
    workload.kind = workload.inverse() ? Kind::r2c : Kind::c2r;
  } else {
    workload.kind = workload.inverse() ? Kind::c2c : Kind::ic2c;
  }
  std::swap(workload.in_strides, workload.out_strides);
  return workload;
}

long double round_trip_gain(const Workload& workload) {
  const auto doubles = [](Basis basis) { return wall_type(basis) == 2 || wall_type(basis) == 3; };
  return sequence_transform(workload).points() << std::ranges::count_if(workload.basis, doubles);
}

bool has_opposite(const Workload& workload) {
  if (workload.walled() && workload.padded()) return false;  // its opposite would pad too
  if (workload.truncated() || workload.discards() || workload.adjoint) return false;
  return workload.middle() == Middle::none && opposite(workload).with_batch(workload.batch).has_value();
}

Exact exact_transform(const Workload& workload, const Exact& input) {
  Exact output(workload.output().scalars());
  const auto reference = host_reference<long double>(workload);
  const auto workspace = std::make_unique_for_overwrite<char[]>(reference->workspace_bytes());
  reference->enqueue({input.data(), output.data(), workspace.get(), {factors_of(workload).data()}}, nullptr);
  return output;
}

Exact accuracy_input(const Workload& workload, std::string_view name) {
  const Noise noise{1};
  const Noise exponent{2};
  Exact input(workload.input().scalars());
  const int64_t per_item = std::ssize(input) / workload.batch;
  if (name == "decaying") {
    input = decaying_input(workload);
  } else if (name == "impulse") {
    // Away from the origin, where every twiddle would be 1.
    const int64_t at = (per_item * 3 / 10 + workload.input().used * 3 / 7) % per_item / 2 * 2;
    for (int64_t item = 0; item < workload.batch; ++item) input[item * per_item + at] = 1;
  } else if (name == "constant") {
    std::ranges::fill(input, 1 / 3.0L);
  } else {
    const bool wide = name == "wide";
    for_each_index(std::ssize(input), [&](int64_t i) {
      input[i] = noise(i) * (wide ? std::pow(10, kWideDecades * exponent(i)) : 1);
    });
  }
  for_each_index(std::ssize(input), [&](int64_t i) {
    input[i] =
        workload.precision == Precision::f32 ? static_cast<float>(input[i]) : static_cast<double>(input[i]);
  });
  if (workload.kind == Kind::c2r && !workload.truncated()) mirror_planes(workload, input);
  if (workload.strided()) reconcile_items(workload, input);
  return input;
}

Exact run_on_gpu(const Workload& workload, const Executor& executor, const Exact& input) {
  return (workload.precision == Precision::f32 ? run_as<float> : run_as<double>)(workload, executor, input);
}

TrueError true_error(const Exact& result, const Exact& reference, long double reference_scale,
                     long double least_squares) {
  long double error_squares = 0;
  long double squares = 0;
  long double worst = 0;
  long double largest = std::sqrt(least_squares / static_cast<long double>(reference.size()));
  for (size_t i = 0; i < reference.size(); ++i) {
    const long double expected = reference_scale * reference[i];
    const long double error = std::abs(result[i] - expected);
    error_squares += error * error;
    squares += expected * expected;
    worst = std::max(worst, error);
    largest = std::max(largest, std::abs(expected));
  }
  const auto l2 = static_cast<double>(std::sqrt(error_squares / std::max(squares, least_squares)));
  return {l2, std::isfinite(l2) ? static_cast<double>(worst / largest) : l2};
}

TrueError true_error(const Workload& workload, const Exact& input, const Exact& result,
                     const Exact& reference) {
  const auto squares = [](const Exact& values) {
    return static_cast<double>(std::inner_product(values.begin(), values.end(), values.begin(), 0.0L));
  };
  const double least = workload.discards() ? least_squares_of_result(workload, squares(input)) : 0;
  return true_error(result, reference, 1, least);
}

}  // namespace fftune
