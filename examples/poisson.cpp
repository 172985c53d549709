// Solves laplacian(u) = f with one filter, in a periodic cube, in open space and in a box with walls, and
// compares each u with the exact answer. Usage: poisson [TABLE]
#include <cmath>
#include <cstdio>
#include <fftune/fftune.hpp>

#include "device_memory.hpp"

namespace {

// Each problem has kData^3 samples, kSpacing apart, at the origin of a grid of kGrid^3. A round trip through
// its filter multiplies by kGain.

// u = sin(x) exp(cos(y) + sin(2z)), which has zero mean and many modes.
struct Periodic {
  static constexpr const char* kFilter = "filter-f64-64x64x64-real-inplace";
  static constexpr int kData = 64, kGrid = 64, kGain = kGrid * kGrid * kGrid;
  static constexpr double kSpacing = 2 * M_PI / kGrid;

  // The mean of u is free, and is set to zero.
  static double factor(double k) { return k == 0 ? 0 : -1 / (k * k); }

  static double u(double x, double y, double z) {
    return std::sin(x) * std::exp(std::cos(y) + std::sin(2 * z));
  }
  static double f(double x, double y, double z) {
    return u(x, y, z) * (-1 + (std::pow(std::sin(y), 2) - std::cos(y)) +
                         4 * (std::pow(std::cos(2 * z), 2) - std::sin(2 * z)));
  }
};

// The potential of a Gaussian charge, which vanishes only at infinity.
struct Open {
  static constexpr const char* kFilter = "filter-f64-144x144x144-from48x48x48-real-inplace";
  static constexpr int kData = 48, kGrid = 144, kGain = kGrid * kGrid * kGrid;
  static constexpr double kSpacing = 1, kWidth = 3;

  // The spectrum of -1 / (4 pi r), cut off beyond the data's diagonal. The padding is wider than that, so no
  // periodic image is felt (Vico, Greengard and Ferrando, J. Comput. Phys. 323, 2016).
  static double factor(double k) {
    const double reach = std::sqrt(3.0) * kData * kSpacing;
    return k == 0 ? -reach * reach / 2 : -2 * std::pow(std::sin(reach * k / 2) / k, 2);
  }

  static double radius(double x, double y, double z) {
    const double centre = (kData - 1) * kSpacing / 2;
    return std::hypot(x - centre, y - centre, z - centre);
  }
  static double u(double x, double y, double z) {
    const double r = radius(x, y, z);
    return -std::erf(r / kWidth / M_SQRT2) / (4 * M_PI * r);
  }
  static double f(double x, double y, double z) {
    return std::exp(-std::pow(radius(x, y, z) / kWidth, 2) / 2) / std::pow(2 * M_PI * kWidth * kWidth, 1.5);
  }
};

// A cube of side pi, sampled at the centres of its cells. u is zero on the two walls across x (Dirichlet),
// and has no slope through the other four (Neumann).
struct Box {
  static constexpr const char* kFilter = "filter-f64-48x48x48-dct2xdct2xdst2-real-inplace";
  static constexpr int kData = 48, kGrid = 48, kGain = 8 * kGrid * kGrid * kGrid;
  static constexpr double kSpacing = M_PI / kGrid;

  static double centre(double corner) { return corner + kSpacing / 2; }
  static double u(double x, double y, double z) {
    return std::sin(centre(x)) * std::exp(std::cos(centre(y)) + std::cos(2 * centre(z)));
  }
  static double f(double x, double y, double z) {
    const auto curvature = [](double t) { return std::pow(std::sin(t), 2) - std::cos(t); };
    return u(x, y, z) * (-1 + curvature(centre(y)) + 4 * curvature(2 * centre(z)));
  }
};

// In the layout of the spectrum, whose rows stop at n / 2.
template <class Problem>
std::vector<double> tabulate_factors() {
  constexpr int n = Problem::kGrid;
  const auto wavenumber = [](int index) {
    return (index <= n / 2 ? index : index - n) * 2 * M_PI / (n * Problem::kSpacing);
  };
  std::vector<double> factors;
  for (int row = 0; row < n * n; ++row) {
    for (int x = 0; x <= n / 2; ++x) {
      factors.push_back(Problem::factor(std::hypot(wavenumber(x), wavenumber(row % n), wavenumber(row / n))));
    }
  }
  return factors;
}

// With walls on every axis the spectrum has the grid's shape. Cosine k is cos(k x), and sine k is sin((k + 1)
// x).
template <>
std::vector<double> tabulate_factors<Box>() {
  constexpr int n = Box::kGrid;
  std::vector<double> factors;
  for (int row = 0; row < n * n; ++row) {
    const int kz = row / n, ky = row % n;
    for (int kx = 1; kx <= n; ++kx) factors.push_back(-1.0 / (kx * kx + ky * ky + kz * kz));
  }
  return factors;
}

template <class Problem>
std::vector<double> solve(const fftune::Table& table, std::vector<double> field) {
  fftune_options normalised{};
  normalised.scale = 1.0 / Problem::kGain;
  const fftune::Plan plan = fftune::Plan::named(table, Problem::kFilter, normalised);
  std::printf("%s\n", plan.describe().c_str());

  const DeviceBuffer factors = upload(tabulate_factors<Problem>());
  const DeviceBuffer data = upload(field);
  const DeviceBuffer workspace = allocate(plan.workspace_size());
  plan.execute_filter(data.get(), factors.get(), data.get(), workspace.get(), plan.workspace_size(), nullptr);
  download(data, field);
  return field;
}

template <class Problem>
bool solves(const fftune::Table& table) {
  constexpr int n = Problem::kData;
  const auto coordinate = [](int index) { return index % n * Problem::kSpacing; };
  std::vector<double> exact, source;
  for (int i = 0; i < n * n * n; ++i) {
    const double x = coordinate(i), y = coordinate(i / n), z = coordinate(i / n / n);
    exact.push_back(Problem::u(x, y, z));
    source.push_back(Problem::f(x, y, z));
  }
  const std::vector<double> solution = solve<Problem>(table, source);
  double difference = 0, norm = 0;
  for (size_t i = 0; i < exact.size(); ++i) {
    difference += std::pow(solution[i] - exact[i], 2);
    norm += std::pow(exact[i], 2);
  }
  const double error = std::sqrt(difference / norm);
  std::printf("relative error %.1e\n", error);
  return error < 1e-13;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const fftune::Table table = argc > 1 ? fftune::Table(argv[1]) : fftune::Table();
    const bool periodic = solves<Periodic>(table);
    const bool open = solves<Open>(table);
    const bool box = solves<Box>(table);
    return periodic && open && box ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "poisson: %s\n", error.what());
    return 1;
  }
}
