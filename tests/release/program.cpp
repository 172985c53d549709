// Usage: program TABLE [gpu]. Exits with 77 if it is asked to use a GPU and there is none.
#include <cuda_runtime_api.h>

#include <cmath>
#include <fftune/fftune.hpp>
#include <fstream>
#include <iostream>
#include <sstream>
#include <utility>
#include <vector>

namespace {

bool refuses_a_bad_name() {
  try {
    fftune::workload("r2c-f16-8");
  } catch (const fftune::Error& error) {
    return error.status() == FFTUNE_ERROR_ARGUMENT &&
           std::string(error.what()).find("f16") != std::string::npos;
  }
  return false;
}

// A spectrum with only a mean gives that mean everywhere.
bool inverts_a_constant(const fftune::Table& table) {
  const fftune_options options{2, 0, 1};
  fftune::Plan first(table, fftune::workload("c2r-f64-12x10x18"), options);
  const fftune::Plan plan = std::move(first);
  std::cout << plan.describe() << '\n';
  if (!plan.get() || (plan.source() == FFTUNE_SOURCE_TUNED && plan.is_miss())) return false;

  std::vector<double> values(size_t{12} * 10 * 20);
  values[0] = 3;
  const size_t bytes = values.size() * sizeof(double);
  char* memory = nullptr;
  cudaMalloc(reinterpret_cast<void**>(&memory), 2 * bytes + plan.workspace_size());
  cudaMemcpy(memory, values.data(), bytes, cudaMemcpyHostToDevice);
  plan.execute(memory, memory + bytes, memory + 2 * bytes, plan.workspace_size(), nullptr);
  cudaMemcpy(values.data(), memory + bytes, bytes, cudaMemcpyDeviceToHost);
  cudaFree(memory);
  return std::abs(values[12 * 10 * 18 - 1] - 6) < 1e-13;
}

}  // namespace

int main(int count, char** arguments) {
  std::ostringstream file;
  file << std::ifstream(arguments[1], std::ios::binary).rdbuf();
  const std::string bytes = file.str();
  const fftune::Table from_memory(bytes.data(), bytes.size());
  const fftune::Table from_file(arguments[1]);
  const fftune::Table installed;
  fftune::Error::check(FFTUNE_OK);
  if (!refuses_a_bad_name() || !from_file.get() || installed.get()) return 1;
  if (count == 2) return 0;
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) return 77;
  return inverts_a_constant(from_memory) && inverts_a_constant(installed) ? 0 : 1;
}
