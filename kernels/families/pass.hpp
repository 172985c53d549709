// A pass is one kernel's job: which transforms, over which memory. It says nothing of how.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/families/hook_site.hpp"
#include "runtime/model/program.hpp"

namespace fftune {

// Lays each contiguous range of values into equal runs of a buffer. If it overflows, it has one more value
// for each run, and the workspace holds these, range after range.
struct Fold {
  int runs = 0;
  int run_length = 0;
  int64_t run_stride = 0;
  bool overflows = true;   // into the workspace
  bool over_axes = false;  // the range is the transformed axes; otherwise it is the last loop

  // In the workspace, for this stride between ranges in the buffer. Neighbours interleave their runs there.
  int64_t overflow_stride(int64_t stride) const { return stride == run_length ? runs : stride / run_length; }
};

// The indices of each grid axis that a buffer holds. The rest are zeros or unwanted, and are never touched. A
// signal has the leading ones. After the first pass over a split axis, modes count modulo that pass's length.
struct Window {
  Band z, y, x;

  const Band& along(char axis) const { return axis == 'z' ? z : axis == 'y' ? y : x; }
};

constexpr std::string_view kAxisNames = "zyx";
constexpr char kFieldAxis = 'f';  // of a strand

// Of a spectrum that never leaves the registers, and of a hook.
constexpr Argument kNoBuffer{Role::literal};

// Where a pass meets memory, and how values are stored there.
struct Port {
  Argument buffer;
  bool real = false;
  std::optional<Fold> fold;
  Window window;
  bool half = false;     // it holds kx up to nx / 2 of a real transform that an earlier pass began
  bool adjoint = false;  // of a half spectrum, as in Workload
  // It runs in place of the loads or stores. The strides are those of the dense array that it stands for.
  std::shared_ptr<const HookSite> hook;
};

// A grid axis that a loop runs along. Of an axis that is split between passes, it takes the fine part.
struct Strand {
  char axis = 'x';
  int64_t length = 1;
  Band band;  // the indices that it visits
};

// Strides count the port's elements.
struct Loop {
  int64_t count = 1;
  int64_t source_stride = 0;
  int64_t sink_stride = 0;
  std::vector<Strand> strands;  // slowest first; the batch has none

  int64_t stride(bool at_sink) const { return at_sink ? sink_stride : source_stride; }
};

// A grid axis, or the part of one, that the pass transforms.
struct Axis {
  char name = 'x';
  int length = 1;
  int64_t source_stride = 0;
  int64_t sink_stride = 0;
  // A split axis has the grid index `weight * index + strand`: at the source of its first pass, and at the
  // sink of its second. Between the two, the index is the pass's own.
  int source_weight = 1;
  int sink_weight = 1;

  int64_t stride(bool at_sink) const { return at_sink ? sink_stride : source_stride; }
  int weight(bool at_sink) const { return at_sink ? sink_weight : source_weight; }
  // It finishes the transform that an earlier pass began.
  bool continues() const { return sink_weight > 1; }
};

// That a pass holds together, with this stride at its source and its result.
struct Fields {
  int in = 1, out = 1;
  int64_t stride = 0;

  int most() const { return std::max(in, out); }
};

// In place of storing its spectrum, the pass multiplies it by `factors`, which have the sink's strides, or
// gives it to their hook. It then runs transposed, and stores in `result`, which has the source's.
struct Turn {
  Port factors, result;
  int64_t result_stride = 0;  // of the first loop, which differs where the counts of fields do
  Fields fields;
};

enum class Place : int { source, shared, sink, factors, result };

inline bool is_signal(Place place) { return place == Place::source || place == Place::result; }

// Described in the forward direction. From a real source to a complex sink, the last axis is halved.
struct Pass {
  Precision precision = Precision::f32;
  Port source, sink;
  std::vector<Loop> loops;  // the first is repeated for each batch item
  std::vector<Axis> axes;   // slowest first; none for a permutation
  std::optional<Turn> turn;
  // The blocks that share a tile. Each holds one value of the first axis's last factor, and the stage that
  // transforms that factor reaches into the shared memory of all.
  int cluster = 1;
  // dct2 or dst2, of a pass with one axis and reals at both ports. Transposed, it gives type 3.
  Basis wall = Basis::fft;
  int sign = -1;
  bool transposed = false;  // runs from sink to source, through the conjugate of each stage
  bool scaled = false;      // multiplies its results by the plan's scale
  bool matrix = false;      // uses tensor cores for the stages that suit them

  // Those that have a buffer.
  std::vector<Place> places() const {
    return turn ? std::vector{Place::source, Place::factors, Place::result}
                : std::vector{Place::source, Place::sink};
  }
  // Shared memory holds values as the sink does.
  const Port& port(Place place) const {
    if (place == Place::factors) return turn->factors;
    return place == Place::result ? turn->result : place == Place::source ? source : sink;
  }
  const Port& input() const { return transposed ? sink : source; }
  bool is_wall() const { return wall != Basis::fft; }
  bool halves() const { return source.real && (!sink.real || is_wall()); }
  int fields() const { return turn ? turn->fields.most() : 1; }
  std::vector<const HookSite*> hooks() const;
  // The bytes that a point moves at a port, over those of one value.
  double weight(Place place) const;
  // Whether a result at k stands for that at -k too.
  bool mirrors() const { return halves() || sink.half; }
  int bytes(const Port& port) const { return scalar_bytes(precision) * (port.real ? 1 : 2); }

  // Whether the sink leaves out some of its results along this axis, or along any.
  bool prunes(const Axis& axis) const;
  bool prunes() const;
  // Of the outputs of a butterfly with this weight along an axis, those that lead to a mode at the sink.
  Band live(const Axis& axis, int weight) const;
  // The values along an axis that the sink holds. Not for one that continues and is pruned.
  int64_t stored(const Axis& axis) const;
  // Of the values that the pass transforms, the share that lies within the window on one side.
  double share_in_window(bool at_sink) const;
  // Of the first stage's outputs, under the radix that prunes most.
  double least_live_share() const;
  // That a block holds for one iteration of the loops.
  int64_t least_cells() const;
  // Of a value between stages.
  bool has_real_cells() const { return sink.real && !is_wall(); }
  int cell_bytes() const { return scalar_bytes(precision) * (has_real_cells() ? 1 : 2); }
};

// Neighbours that are one run on both sides become one loop. The first stays, even if its count is 1.
inline std::vector<Loop> joined(const std::vector<Loop>& loops) {
  std::vector<Loop> fewer{loops.front()};
  for (const Loop& loop : std::span(loops).subspan(1)) {
    Loop& outer = fewer.back();
    if (loop.count == 1) continue;
    if (outer.source_stride == loop.count * loop.source_stride &&
        outer.sink_stride == loop.count * loop.sink_stride) {
      outer = {outer.count * loop.count, loop.source_stride, loop.sink_stride, outer.strands};
      outer.strands.insert(outer.strands.end(), loop.strands.begin(), loop.strands.end());
    } else {
      fewer.push_back(loop);
    }
  }
  return fewer;
}

}  // namespace fftune
