// The families, and the view of a workload that they share.
#pragma once

#include "kernels/families/family.hpp"

namespace fftune {

std::vector<Decomposition> two_pass(const Workload& workload, const DeviceLimits& limits);
std::vector<Decomposition> one_pass(const Workload& workload, const DeviceLimits& limits);
std::vector<Decomposition> per_axis(const Workload& workload, const DeviceLimits& limits);
std::vector<Decomposition> transposing(const Workload& workload, const DeviceLimits& limits);
std::vector<Decomposition> tensor_core(const Workload& workload, const DeviceLimits& limits);

// A workload seen in the forward direction, from signal to spectrum. For c2r the signal is the output.
struct Forward {
  int nz, ny, nx;
  int64_t nf;              // complex values in a row of the spectrum
  int64_t pitch;           // elements in a row of the signal
  int64_t spectrum_bytes;  // of one batch item
  Port signal, spectrum;
  Port workspace{{Role::workspace}};
  bool spectrum_is_writable;  // so that it can hold partial results

  explicit Forward(const Workload& workload)
      : nz(static_cast<int>(workload.nz)),
        ny(static_cast<int>(workload.ny)),
        nx(static_cast<int>(workload.nx)),
        nf(workload.nf()),
        pitch(workload.real() ? workload.signal().pitch : nx),
        spectrum_bytes(nf * nz * ny * 2 * scalar_bytes(workload.precision)),
        signal{{workload.kind == Kind::c2r ? Role::output : Role::input}, workload.real()},
        spectrum{{workload.kind == Kind::c2r ? Role::input : Role::output}},
        spectrum_is_writable(workload.kind != Kind::c2r || workload.inplace) {}

  // The transform of every row, from the signal to the spectrum's layout in `sink`.
  Pass rows(const Port& sink) const {
    return {
        .source = signal, .sink = sink, .loops = {{int64_t{nz} * ny, pitch, nf}}, .axes = {{'x', nx, 1, 1}}};
  }
};

}  // namespace fftune
