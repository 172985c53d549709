// Cosines and sines without generated kernels, against their definitions and FFTW.
#include <gmock/gmock.h>

#include <numbers>

#include "harness/devices/host_device.hpp"
#include "harness/devices/reference.hpp"
#include "probe/checks/validation.hpp"
#include "support/fftw_oracle.hpp"
#include "support/random_workloads.hpp"

namespace fftune {
namespace {

// What point j adds to mode k.
long double term(Basis basis, int n, int k, int j) {
  constexpr long double kPi = std::numbers::pi_v<long double>;
  switch (basis) {
    case Basis::dct1:
      return (j == 0 || j == n - 1 ? 1 : 2) * std::cos(kPi * k * j / (n - 1));
    case Basis::dct2:
      return 2 * std::cos(kPi * k * (j + 0.5) / n);
    case Basis::dct3:
      return (j == 0 ? 1 : 2) * std::cos(kPi * (k + 0.5) * j / n);
    case Basis::dct4:
      return 2 * std::cos(kPi * (k + 0.5) * (j + 0.5) / n);
    case Basis::dst1:
      return 2 * std::sin(kPi * (k + 1) * (j + 1) / (n + 1));
    case Basis::dst2:
      return 2 * std::sin(kPi * (k + 1) * (j + 0.5) / n);
    case Basis::dst3:
      return (j == n - 1 ? 1 : 2) * std::sin(kPi * (k + 0.5) * (j + 1) / n);
    default:
      return 2 * std::sin(kPi * (k + 0.5) * (j + 0.5) / n);
  }
}

template <class Real>
std::vector<Real> noise(size_t count, std::mt19937_64& random) {
  std::vector<Real> values(count);
  std::ranges::generate(values, [&] { return std::uniform_real_distribution(-1.0, 1.0)(random); });
  return values;
}

template <class Real>
std::vector<Real> result_of(const Executor& executor, const std::vector<Real>& input, size_t scalars,
                            const std::vector<Real>& factors = {}) {
  std::vector<Real> output(scalars);
  std::vector<char> workspace(executor.workspace_bytes(), '\xff');
  executor.enqueue({input.data(), output.data(), workspace.data(), {factors.data()}}, nullptr);
  return output;
}

Workload random_case(int64_t longest, int trial, std::mt19937_64& random) {
  const std::vector<std::vector<int>> kTypes{{2}, {3}, {1, 2, 3, 4}, {1, 2, 3, 4}};
  const Workload workload =
      random_walls(random_transform(longest, random), random, kTypes.at(random() % kTypes.size()));
  if (trial % 3 == 0) return random_window(workload, random);
  return trial % 3 == 1 && !workload.is_filter() ? random_layout(workload, random) : workload;
}

TEST(Walled, EveryTypeIsItsPlainSumInLongDouble) {
  std::mt19937_64 random(1);
  for (const char* type : {"dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4"}) {
    for (int n = type == std::string("dct1") ? 2 : 1; n <= 18; ++n) {
      const Workload workload = parse_workload("r2r-f64-" + std::to_string(n) + "-" + type);
      const auto input = noise<long double>(n, random);
      const auto output = result_of(*host_reference<long double>(workload), input, n);
      for (int k = 0; k < n; ++k) {
        long double sum = 0;
        for (int j = 0; j < n; ++j) sum += term(workload.basis[2], n, k, j) * input[j];
        EXPECT_LT(std::abs(output[k] - sum), 1000 * std::numeric_limits<long double>::epsilon())
            << to_string(workload);
      }
    }
  }
}

TEST(Walled, MixturesWindowsAndLayoutsAgreeWithFftw) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 1500; ++trial) {
    Workload drawn = random_case(trial % 2 == 0 ? 3 : 9, trial, random);
    drawn.precision = Precision::f64;
    drawn.inplace = false;
    // Round a hook, a filter's legs run alone.
    std::vector<Workload> workloads = drawn.is_filter() ? drawn.legs() : std::vector<Workload>{};
    for (Workload& leg : workloads) std::tie(leg.from, leg.keep) = std::tie(drawn.from, drawn.keep);
    workloads.push_back(drawn);
    for (const Workload& workload : workloads) {
      const auto input = noise<double>(workload.bytes(workload.input()) / sizeof(double), random);
      const auto factors = noise<double>(workload.factors().scalars(), random);
      const auto expected = transform_with_fftw(workload, input, factors);
      const auto unfused = make_unfused(workload, 1, Terms::contract, host_parts());
      ASSERT_THAT(result_of(*unfused, input, expected.size(), factors),
                  testing::Pointwise(testing::DoubleNear(1e-10), expected))
          << to_string(workload);
    }
  }
}

TEST(Walled, ScalesAndKeepsTheContractInPlaceToo) {
  std::mt19937_64 random(3);
  const std::unique_ptr<Device> host = make_host_device();
  for (int trial = 0; trial < 60; ++trial) {
    Workload workload = random_case(6, trial, random);
    workload.precision = Precision::f64;
    EXPECT_EQ(
        validate(*host, workload, *make_unfused(workload, -0.25, Terms::contract, host_parts()), -0.25).flaw,
        "")
        << to_string(workload);
  }
}

}  // namespace
}  // namespace fftune
