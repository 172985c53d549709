// Each function and operator that a hook may use, against the C++ library's.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <complex>
#include <nlohmann/json.hpp>

#include "kernels/runner.hpp"
#include "support/gpu.hpp"

namespace fftune {
namespace {

struct Saying {
  std::string text;
  std::complex<double> meaning;
};

std::vector<Saying> sayings() {
  using namespace std;  // NOLINT(google-build-using-namespace): so that one spelling serves both sides
  const complex<double> z(0.75, -1.25), w(-0.5, 2);
  const double a = 0.375, b = -2.5;
#define SAME(expression) {#expression, (expression)}
  // clang-format off
  return {SAME(sin(a)), SAME(cos(a)), SAME(tan(a)), SAME(asin(a)), SAME(acos(a)), SAME(atan(b)), SAME(sinh(b)),
          SAME(cosh(b)), SAME(tanh(b)), SAME(exp(b)), SAME(exp2(b)), SAME(expm1(a)), SAME(log(a)), SAME(log2(a)),
          SAME(log10(a)), SAME(log1p(a)), SAME(sqrt(2)), SAME(cbrt(b)), SAME(erf(a)), SAME(erfc(a)), SAME(fabs(b)),
          SAME(floor(b)), SAME(ceil(b)), SAME(rint(b)), SAME(atan2(a, b)), SAME(hypot(a, 2)), SAME(fmod(b, a)),
          SAME(copysign(a, b)), SAME(fmin(a, b)), SAME(fmax(a, 1)), SAME(pow(b, 3)), SAME(abs(b)), SAME(real(b)),
          SAME(imag(b)), SAME(conj(b)), SAME(norm(b)), SAME(min(a, b)), SAME(max(a, b)), SAME(clamp(b, -a, a)),
          SAME(real(z)), SAME(imag(z)), SAME(norm(z)), SAME(abs(z)), SAME(arg(w)), SAME(conj(z)), SAME(-z + +w),
          SAME(z + a), SAME(a + z), SAME(z - a), SAME(a - z), SAME(z * b), SAME(b * z), SAME(z / b), SAME(b / z),
          SAME(z - w), SAME(z * w), SAME(z / w), SAME(z == w ? a : b), SAME(z != a ? a : b), SAME(polar(a, b)),
          SAME(exp(z)), SAME(log(w)), SAME(sqrt(w)), SAME(sin(z)), SAME(cos(z)), SAME(tanh(z)), SAME(pow(z, b)),
          SAME(pow(z, w)), {"rsqrt(4)", 0.5}, {"I * pi", {0, M_PI}}, {"expi(4096 * b)", polar(1.0, 4096 * b)},
          {"z * 1e30 / (w * 1e30)", z / w}, {"pow(0 * z, 0)", 1}};
  // clang-format on
#undef SAME
}

class Vocabulary : public testing::TestWithParam<Where> {};

// A transform of two equal points gives twice their value.
TEST_P(Vocabulary, MeansWhatItDoesInTheStandardLibrary) {
  if (GetParam() == Where::gpu) FFTUNE_REQUIRE_GPU();
  Runner runner(GetParam());
  const std::vector<Saying> all = sayings();
  std::string code = "const Complex z(0.75, -1.25), w(-0.5, 2); const Real a = 0.375, b = -2.5;";
  for (size_t i = 0; i < all.size(); ++i) code += fmt::format("if (item == {}) value = {};", i, all[i].text);
  for (const auto& [precision, bound] : {std::pair("f32", 1e-6), {"f64", 2e-15}}) {
    const nlohmann::json line{{"workload", fmt::format("c2c-{}-2-b{}", precision, all.size())},
                              {"before", code}};
    const Workload workload = parse_workload(line.dump());
    const Program program = runner.build(workload, runner.favourite(workload, "one-pass"));
    const Scalars results = runner.run(workload, program, {}, 4 * all.size(), 0.5);
    for (size_t i = 0; i < all.size(); ++i) {
      EXPECT_LE(std::abs(std::complex(results[4 * i], results[4 * i + 1]) - all[i].meaning),
                bound * std::abs(all[i].meaning))
          << all[i].text << " in " << precision;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Host, Vocabulary, testing::Values(Where::host));
INSTANTIATE_TEST_SUITE_P(Gpu, Vocabulary, testing::Values(Where::gpu));

}  // namespace
}  // namespace fftune
