// A flat Bose-Einstein condensate breathes in a harmonic trap: i psi' = (-laplacian / 2 + V + g |psi|^2) psi.
// Each split step is one call. The check is the exact law of Pitaevskii and Rosch (Phys. Rev. A 55, 1997):
// the mean of r^2 swings round the energy at twice the trap's frequency.
#include <array>
#include <cmath>
#include <complex>
#include <cstdio>
#include <fftune/fftune.hpp>

#include "device_memory.hpp"

namespace {

constexpr int kGrid = 256, kPoints = kGrid * kGrid, kSteps = 1000;
constexpr double kSide = 8 * M_PI, kSpacing = kSide / kGrid, kCoupling = 20;

// The side is 8 pi, so a wavenumber is a quarter of its index.
fftune::Plan split_step() {
  const auto declare = [](const char* name, fftune_type type, fftune_layout layout) {
    fftune_operand operand{};
    operand.name = name;
    operand.type = type;
    operand.layout = layout;
    return operand;
  };
  const std::array operands{
      declare("psi", FFTUNE_TYPE_C128, FFTUNE_DENSE), declare("V", FFTUNE_TYPE_F64, FFTUNE_DENSE),
      declare("g", FFTUNE_TYPE_F64, FFTUNE_ON_HOST), declare("kick", FFTUNE_TYPE_F64, FFTUNE_ON_HOST),
      declare("dt", FFTUNE_TYPE_F64, FFTUNE_ON_HOST)};
  fftune_hooks hooks{};
  hooks.before = "value = psi * expi(-kick * (V + g * norm(psi)));";
  hooks.middle = "value *= expi(-dt / 2 * (kx * kx + ky * ky) / 16);";
  hooks.operands = operands.data();
  hooks.operand_count = operands.size();
  fftune_options normalised{};
  normalised.scale = 1.0 / kPoints;
  return fftune::Plan::with_hooks(fftune::Table(), "cfilter-f64-256x256", hooks, normalised);
}

// The mean of r^2 after this time, starting from the ground state without interactions.
double spread_after(double time) {
  std::vector<double> trap;
  std::vector<std::complex<double>> wave;
  for (int i = 0; i < kPoints; ++i) {
    const int row = i / kGrid, column = i % kGrid;
    trap.push_back(std::pow(std::hypot(row * kSpacing - kSide / 2, column * kSpacing - kSide / 2), 2) / 2);
    wave.emplace_back(std::exp(-trap.back()) / std::sqrt(M_PI));
  }

  const fftune::Plan step = split_step();
  std::printf("%s\n", step.describe().c_str());
  const DeviceBuffer psi = upload(wave), potential = upload(trap);
  const DeviceBuffer workspace = allocate(step.workspace_size());
  double g = kCoupling, dt = time / kSteps;
  for (int i = 0; i < kSteps; ++i) {
    double kick = i == 0 ? dt / 2 : dt;  // Strang splitting, whose last half kick changes no density
    step.execute_with({psi.get(), psi.get(), potential.get(), &g, &kick, &dt}, workspace.get(),
                      step.workspace_size(), nullptr);
  }
  download(psi, wave);

  double spread = 0;
  for (int i = 0; i < kPoints; ++i) spread += 2 * trap[i] * std::norm(wave[i]) * kSpacing * kSpacing;
  return spread;
}

}  // namespace

int main() {
  try {
    const double time = 1, energy = 1 + kCoupling / (4 * M_PI);
    const double spread = spread_after(time), exact = energy + (1 - energy) * std::cos(2 * time);
    std::printf("mean of r^2: %.7f, and exactly %.7f\n", spread, exact);
    return std::abs(spread - exact) < 1e-5 ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gross_pitaevskii: %s\n", error.what());
    return 1;
  }
}
