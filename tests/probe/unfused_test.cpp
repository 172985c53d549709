// The unfused executor's routes, on the host, with plain sums standing in for cuFFT.
#include "runtime/fallback/unfused.hpp"

#include <gmock/gmock.h>

#include <complex>
#include <cstring>
#include <numbers>

#include "harness/devices/host_device.hpp"
#include "harness/devices/reference.hpp"
#include "probe/checks/validation.hpp"
#include "support/fftw_oracle.hpp"
#include "support/random_workloads.hpp"

namespace fftune {
namespace {

using Complex = std::complex<double>;

constexpr size_t kPlanAlignment = sizeof(Complex);
constexpr size_t kWorkAreaBytes = 100;

// Calls visit(a, b) for the values at k and -k, on the planes where a half spectrum holds both.
void for_each_mirror_pair(const Workload& c2r, const Rows& rows, void* data, const auto& visit) {
  const auto at = [&](int64_t item, int64_t z, int64_t y, int64_t x) -> Complex& {
    const int64_t row = (item * c2r.nz + z % c2r.nz) * c2r.ny + y % c2r.ny;
    return *reinterpret_cast<Complex*>(static_cast<double*>(data) + rows.offset(2 * (row * c2r.nf() + x)));
  };
  for (int64_t row = 0; row < rows.count; ++row) {
    const int64_t item = row / c2r.ny / c2r.nz;
    const int64_t z = row / c2r.ny % c2r.nz;
    const int64_t y = row % c2r.ny;
    for (const int64_t x : {int64_t{0}, c2r.nx % 2 == 0 ? c2r.nx / 2 : 0})
      visit(at(item, z, y, x), at(item, c2r.nz - z, c2r.ny - y, x));
  }
}

// Calls visit(place in the whole spectrum, place among the modes that are kept), both in order.
void for_each_kept_mode(const Workload& w, const auto& visit) {
  const auto kept = [](int64_t k, int64_t m, int64_t n) { return k < (m + 1) / 2 || k - n >= -(m / 2); };
  const auto [mz, my, mx] = w.mode_extents();
  for (int64_t i = 0, slot = 0; i < w.spectrum().scalars() / 2; ++i) {
    const int64_t kx = i % w.nf();
    const int64_t row = i / w.nf();
    if ((w.real() ? kx < mx : kept(kx, mx, w.nx)) && kept(row % w.ny, my, w.ny) &&
        kept(row / w.ny % w.nz, mz, w.nz))
      visit(i, slot++);
  }
}

// A `fussy` one has cuFFT's vices.
class SumPlan final : public Executor {
 public:
  SumPlan(const Workload& workload, bool fussy, std::string& steps)
      : workload_(workload), fussy_(fussy), steps_(steps) {}

  size_t workspace_bytes() const override { return kWorkAreaBytes + kWorkspaceAlignment; }

  void enqueue(const Buffers& buffers, CUstream_st* /*stream*/) const override {
    Workload seen = workload_;
    seen.inplace = buffers.in == buffers.out;
    steps_ += to_string(seen.kind) + (seen.strided() ? "-strided" : "") + (seen.inplace ? "-inplace " : " ");
    EXPECT_EQ(
        (reinterpret_cast<uintptr_t>(buffers.in) | reinterpret_cast<uintptr_t>(buffers.out)) % kPlanAlignment,
        0U);
    std::memset(align_workspace(buffers.workspace), 0xff, kWorkAreaBytes);
    const std::vector<Operand> sides = seen.operands();
    auto* in = static_cast<double*>(buffers[kInput]);
    const std::vector<double> result = sums(sides[kInput], in, sides[kOutput]);
    if (fussy_ && seen.kind == Kind::c2r) {
      for_each_mirror_pair(seen, seen.input(), in, [](Complex a, Complex b) { EXPECT_EQ(a, std::conj(b)); });
      if (!seen.inplace) std::memset(in, 0xff, sides[kInput].bytes);
      if (!seen.inplace) std::memset(buffers.out, 0xff, sides[kOutput].bytes);
    }
    for (int64_t i = 0; i < std::ssize(result); ++i)
      static_cast<double*>(buffers.out)[sides[kOutput].rows.offset(i)] = result[i];
  }

 private:
  std::vector<double> sums(const Operand& from, const double* in, const Operand& to) const {
    const int64_t lines = workload_.nz * workload_.ny;
    const auto turns = [](int64_t product, int64_t n) { return static_cast<long double>(product % n) / n; };
    std::vector<double> result;
    for (int64_t k = 0; k < to.rows.scalars() / to.width; ++k) {
      const int64_t row = k / to.extents[3];
      std::complex<long double> sum;
      for (int64_t j = 0; j < lines * from.extents[3]; ++j) {
        const int64_t line = j / from.extents[3];
        const int64_t x = j % from.extents[3];
        const double* value = in + from.rows.offset((row / lines * lines * from.extents[3] + j) * from.width);
        const long double angle = turns(row / workload_.ny * (line / workload_.ny), workload_.nz) +
                                  turns(row * line, workload_.ny) +
                                  turns(k % to.extents[3] * x, workload_.nx);
        const bool twice = workload_.kind == Kind::c2r && x > 0 && 2 * x < workload_.nx;
        sum += std::complex<long double>(value[0], from.width == 2 ? value[1] : 0) *
               std::polar(twice ? 2.0L : 1.0L,
                          (workload_.inverse() ? 2 : -2) * std::numbers::pi_v<long double> * angle);
      }
      result.push_back(static_cast<double>(sum.real()));
      if (to.width == 2) result.push_back(static_cast<double>(sum.imag()));
    }
    return result;
  }

  Workload workload_;
  bool fussy_;
  std::string& steps_;
};

// It writes down each step, which on a GPU is a call of cuFFT, a kernel or a memset.
class SumParts final : public Parts {
 public:
  SumParts(bool fussy, std::string& steps)
      : Parts(sizeof(double), kPlanAlignment), fussy_(fussy), steps_(steps) {}

  std::unique_ptr<Executor> plan(const Workload& leg) const override {
    return std::make_unique<SumPlan>(leg, fussy_, steps_);
  }

  std::unique_ptr<Executor> load(const Program& program, const Workload& workload) const override {
    return make_host_device()->load(program, workload, 1);
  }

  std::shared_ptr<char> allocate_zeros(size_t bytes) const override {
    std::shared_ptr<char> zeros = make_host_device()->allocate(bytes);
    std::memset(zeros.get(), 0, bytes);
    return zeros;
  }

  void clear(void* data, size_t bytes, CUstream_st* /*stream*/) const override {
    steps_ += "clear ";
    std::memset(data, 0, bytes);
  }

  void copy_rows(const void* from, const Rows& from_rows, void* to, const Rows& to_rows, double scale,
                 CUstream_st* /*stream*/) const override {
    steps_ += "copy ";
    move(from, from_rows, to, to_rows, scale);
  }

  void make_hermitian(const Workload& c2r, const void* from, void* to, double scale,
                      CUstream_st* /*stream*/) const override {
    steps_ += from == to ? "project " : "stage ";
    if (from != to) move(from, c2r.input(), to, c2r.spectrum(), scale);
    for_each_mirror_pair(c2r, from == to ? c2r.input() : c2r.spectrum(), to, [](Complex& a, Complex& b) {
      a = (a + std::conj(b)) / 2.0;
      b = std::conj(a);
    });
  }

  void multiply_spectrum(const Workload& workload, void* spectrum, const void* factors, double scale,
                         CUstream_st* /*stream*/) const override {
    steps_ += "multiply ";
    EXPECT_EQ(reinterpret_cast<uintptr_t>(spectrum) % kPlanAlignment, 0U);
    auto* values = static_cast<Complex*>(spectrum);
    const std::vector<Complex> whole(values, values + workload.spectrum().scalars() / 2);
    std::fill_n(values, whole.size(), 0);
    for_each_kept_mode(workload, [&](int64_t i, int64_t slot) {
      const int64_t k = slot % (workload.factors().scalars() / (workload.real_factors ? 1 : 2));
      values[i] = whole[i] * scale *
                  (workload.real_factors ? static_cast<const double*>(factors)[k]
                                         : static_cast<const Complex*>(factors)[k]);
    });
  }

  void move_modes(const Workload& workload, Move move, const void* from, void* to, double scale,
                  CUstream_st* /*stream*/) const override {
    const bool gathers = move == Move::gather;
    steps_ += gathers ? "gather " : move == Move::fill ? "fill " : "scatter ";
    if (move == Move::fill) std::memset(to, 0, workload.bytes(workload.spectrum()));
    const Rows rows = gathers ? workload.output() : workload.input();
    for_each_kept_mode(workload, [&](int64_t i, int64_t slot) {
      const bool weighed = workload.adjoint && 2 * (i % workload.nf()) % workload.nx != 0;
      for (const int part : {0, 1}) {
        const int64_t stored = rows.offset(2 * slot + part);
        static_cast<double*>(to)[gathers ? stored : 2 * i + part] =
            static_cast<const double*>(from)[gathers ? 2 * i + part : stored] * scale *
            (!weighed  ? 1
             : gathers ? 2
                       : 0.5);
      }
    });
  }

  void order_points(const Walls& walls, bool back, const void* from, void* to,
                    CUstream_st* stream) const override {
    steps_ += "order ";
    host_parts()->order_points(walls, back, from, to, stream);
  }

  void turn_orbits(const Walls& walls, void* spectrum, void* stored, double scale,
                   CUstream_st* stream) const override {
    steps_ += "turn ";
    host_parts()->turn_orbits(walls, spectrum, stored, scale, stream);
  }

  std::shared_ptr<void> store_table(std::span<const long double> values) const override {
    return host_parts()->store_table(values);
  }

 private:
  static void move(const void* from, const Rows& from_rows, void* to, const Rows& to_rows, double scale) {
    EXPECT_EQ(std::pair(from_rows.count, from_rows.used), std::pair(to_rows.count, to_rows.used));
    for (int64_t i = 0; i < from_rows.scalars(); ++i)
      static_cast<double*>(to)[to_rows.offset(i)] =
          scale * static_cast<const double*>(from)[from_rows.offset(i)];
  }

  bool fussy_;
  std::string& steps_;
};

// Of the last of two calls, each of which must be right.
std::string steps_of(const Workload& workload, Terms terms, double scale = 1,
                     const Placement& placement = {}) {
  std::string steps;
  const auto unfused =
      make_unfused(workload, scale, terms, std::make_unique<SumParts>(terms == Terms::contract, steps));
  const std::unique_ptr<Device> host = make_host_device();
  Rig rig(*host, workload, unfused->workspace_bytes());
  for (const uint64_t seed : {1, 2}) {
    steps.clear();
    host->run(*unfused, rig.prepare(seed, placement));
    EXPECT_EQ(rig.judge(scale).flaw, "") << to_string(workload) << ": " << steps;
  }
  return steps;
}

TEST(Unfused, IsRightOnRandomWorkloadsAtEveryAlignment) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 150; ++trial) {
    Workload workload = random_transform(4, random);
    workload.precision = Precision::f64;
    if (trial % 3 != 0) workload = (trial % 3 == 1 ? random_filter : random_layout)(workload, random);
    const double scale = random() % 2 == 0 ? 1 : -0.25;
    for (const int in : {0, 8}) {
      for (const int out : {0, 8}) steps_of(workload, Terms::contract, scale, {{in, out, in ^ out}, 4});
    }
    steps_of(workload, Terms::bare);
  }
}

// The rig's reference is this executor too, on other parts. So the definition is also taken from FFTW.
TEST(Unfused, KeepsModesAndPadsAsDefined) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 200; ++trial) {
    Workload workload = random_transform(5, random);
    workload.precision = Precision::f64;
    workload = random_window(trial % 4 == 0 ? random_filter(workload, random) : workload, random);
    if (!workload.windowed() && !workload.is_filter()) workload = random_layout(workload, random);
    const int offset = 8 * (trial % 2);
    steps_of(workload, Terms::contract, -0.25, {{offset, 8 * (trial / 2 % 2), offset}, 4});
    steps_of(workload, Terms::bare);

    workload = without_strides(workload);
    workload.inplace = false;
    std::vector<double> input(workload.input().scalars()), factors(workload.factors().scalars());
    for (std::vector<double>* values : {&input, &factors})
      std::ranges::generate(*values, [&] { return std::uniform_real_distribution(-1.0, 1.0)(random); });
    std::string steps;
    const Unfused unfused(workload, 1, Terms::contract, std::make_unique<SumParts>(true, steps));
    std::vector<double> output(workload.output().scalars());
    std::vector<char> workspace(unfused.workspace_bytes());
    unfused.enqueue({input.data(), output.data(), workspace.data(), {factors.data()}}, nullptr);
    EXPECT_THAT(output,
                testing::Pointwise(testing::DoubleNear(1e-12), transform_with_fftw(workload, input, factors)))
        << to_string(workload);
  }
}

TEST(Unfused, BaselineTakesNoStepThatAnExpertWouldNot) {
  for (const auto& [name, steps] : std::initializer_list<std::pair<const char*, const char*>>{
           {"r2c-f64-3x4", "r2c "},
           {"c2r-f64-3x4", "c2r "},
           {"c2r-f64-3x4-inplace", "c2r-inplace "},
           {"c2r-f64-3x4-out0x5x1", "c2r-strided "},
           {"r2c-f64-3x4-keep2x2", "r2c gather "},
           {"c2r-f64-3x4-keep2x2", "fill c2r "},
           {"ic2c-f64-3x4-keep2x2", "scatter ic2c "},
           {"r2c-f64-3x4-from2x2", "copy r2c "},
           {"c2r-f64-3x4-from2x2", "c2r copy "},
           {"filter-f64-3x4-keep2x2", "r2c multiply c2r "},
           {"filter-f64-3x4", "r2c multiply c2r "},
           {"r2r-f64-3x4-dct2xdst2", "order r2c turn "},
           {"r2r-f64-3x4-dct3xdst3", "turn c2r order "},
           {"filter-f64-3x4-dst2xfft", "order r2c turn c2r order "},
           {"cfilter-f64-3x4", "c2c multiply ic2c-inplace "},
           {"filter-f64-3x4-from2x2", "copy r2c multiply c2r-inplace copy "},
           {"cfilter-f64-3x4-from2x2", "copy c2c multiply ic2c-inplace copy "}})
    EXPECT_EQ(steps_of(parse_workload(name), Terms::bare), steps) << name;
}

TEST(Unfused, FallbackAddsOnlyWhatTheContractNeeds) {
  for (const auto& [name, scale, steps] : std::initializer_list<std::tuple<const char*, double, const char*>>{
           {"r2c-f64-3x4", 1, "r2c "},
           {"r2c-f64-3x4", 2, "r2c copy "},
           {"r2c-f64-3x4-in0x5x1", 1, "r2c-strided "},
           {"c2r-f64-3x4", 2, "stage c2r "},
           {"c2r-f64-3x4-inplace", 1, "project c2r-inplace "},
           {"c2r-f64-3x4-out0x5x1", 2, "stage c2r-inplace copy "},
           {"filter-f64-3x4", 2, "r2c multiply project c2r "},
           {"r2c-f64-3x4-from2x2-keep2x2", 2, "clear copy r2c-inplace gather "},
           {"c2r-f64-3x4-keep2x2-adjoint", 2, "fill project c2r "},
           {"cfilter-f64-3x4", 2, "c2c multiply ic2c-inplace "},
           {"filter-f64-3x4-from2x2", 2, "clear copy r2c-inplace multiply project c2r-inplace copy "}})
    EXPECT_EQ(steps_of(parse_workload(name), Terms::contract, scale), steps) << name;
}

}  // namespace
}  // namespace fftune
