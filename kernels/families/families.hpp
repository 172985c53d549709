// The families, and the view of a workload that they share.
#pragma once

#include "kernels/families/family.hpp"

namespace fftune {

std::vector<Decomposition> two_pass(const Workload& workload, const DeviceLimits& limits);
std::vector<Decomposition> one_pass(const Workload& workload, const DeviceLimits& limits);
std::vector<Decomposition> per_axis(const Workload& workload, const DeviceLimits& limits);
std::vector<Decomposition> transposing(const Workload& workload, const DeviceLimits& limits);
std::vector<Decomposition> tensor_core(const Workload& workload, const DeviceLimits& limits);
std::vector<Decomposition> walls(const Workload& workload, const DeviceLimits& limits);

constexpr int kRegionAlignment = 16;  // bytes, for each item, of where an array starts in the workspace

// Followed by the number of blocks, it names a decomposition with clusters.
constexpr std::string_view kClusterVariant = "cluster=";

// A buffer, with the strides of its batch items and its axes.
struct Array {
  Port port;
  int64_t item = 0, z = 0, y = 0, x = 0;

  int64_t stride(char axis) const { return axis == 'z' ? z : axis == 'y' ? y : x; }
};

// Makes the loops and axes of a pass between two arrays.
struct Between {
  Array from, to;

  Loop items() const { return {1, from.item, to.item}; }
  Loop loop(char axis, int64_t length, const Band& band = {}) const {
    return {band.slots(length), from.stride(axis), to.stride(axis), {{axis, length, band}}};
  }
  Axis axis(char name, int length) const { return {name, length, from.stride(name), to.stride(name)}; }
  Pass pass(std::vector<Loop> loops, std::vector<Axis> axes) const {
    return {.source = from.port, .sink = to.port, .loops = std::move(loops), .axes = std::move(axes)};
  }
};

// Whether it runs its forward passes transposed. An ic2c with no window is a forward transform of the other
// sign.
inline bool runs_transposed(const Workload& workload) {
  return workload.inverse() && (workload.real() || workload.windowed());
}

// A workload seen in the forward direction, from signal to spectrum. If it runs transposed, the signal is the
// output. A filter's spectrum has no buffer.
struct Forward {
  int nz, ny, nx;
  Window window, modes;  // the signal's, and the spectrum's
  int64_t nf;            // complex values in a row of the spectrum, as it is stored
  Array signal, spectrum;
  int cell_bytes;
  bool inplace;
  bool output_holds_scratch;  // it is a buffer, with room for all fields on the way there
  bool may_share_output;      // with what the first pass reads
  std::array<int64_t, 3> whole_modes;
  bool items_lie_apart;  // rather than interleaved

  explicit Forward(const Workload& workload);

  // Dense, with the planes that the signal holds and this many rows in each.
  Array workspace(int64_t rows) const {
    return {{{Role::workspace}}, nf * rows * window.z.low, nf * rows, nf, 1};
  }

  // Whether partial results may overwrite it.
  bool can_hold_scratch(const Array& array) const;

  // Over the stored modes of an axis.
  Loop kept_modes(const Between& ends, char axis) const {
    return ends.loop(axis, whole_modes[kAxisNames.find(axis)], modes.along(axis));
  }

  // The transform of every row that the signal holds.
  Pass rows(const Array& sink) const;
};

}  // namespace fftune
