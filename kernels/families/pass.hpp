// A pass is one kernel's job: which transforms, over which memory. It says nothing of how.
#pragma once

#include <optional>
#include <vector>

#include "runtime/model/program.hpp"
#include "runtime/model/workload.hpp"

namespace fftune {

// Lays a contiguous range of values into equal runs of a buffer, and the rest into the workspace, at the
// offset that the first run has in the buffer.
struct Fold {
  int runs = 0;
  int run_length = 0;
  int64_t run_stride = 0;
  bool over_axes = false;  // the range is the transformed axes; otherwise it is the last loop
};

struct Port {
  Argument buffer;
  bool real = false;
  std::optional<Fold> fold;
};

// Strides count the port's elements.
struct Loop {
  int64_t count = 1;
  int64_t source_stride = 0;
  int64_t sink_stride = 0;
};

struct Axis {
  char name = 'x';
  int length = 1;
  int64_t source_stride = 0;
  int64_t sink_stride = 0;
};

// The first axis finishes a transform of length rows * axis length, begun by an earlier pass. The last loop
// runs over that pass's `rows` outputs, `row_length` columns each.
struct Continuation {
  int rows = 1;
  int64_t row_length = 1;
};

// Described in the forward direction. From a real source to a complex sink, the last axis is halved.
struct Pass {
  Precision precision = Precision::f32;
  Port source, sink;
  std::vector<Loop> loops;  // the first is repeated for each batch item
  std::vector<Axis> axes;   // slowest first; none for a permutation
  std::optional<Continuation> continuation;
  int sign = -1;
  bool transposed = false;  // runs from sink to source, through the conjugate of each stage
  bool scaled = false;      // multiplies its results by the plan's scale
  bool matrix = false;      // uses tensor cores for the stages that suit them

  const Port& input() const { return transposed ? sink : source; }
  bool halves() const { return source.real && !sink.real; }
  int bytes(const Port& port) const { return scalar_bytes(precision) * (port.real ? 1 : 2); }
  // That a block holds for one iteration of the loops.
  int64_t least_cells() const {
    int64_t points = 1;
    for (const Axis& axis : axes) points *= axis.length;
    return halves() ? points / 2 : points;
  }
  // Of a value between stages.
  int cell_bytes() const { return bytes(sink); }
};

}  // namespace fftune
