// The index space of one block. Every factor of an axis and every tiled loop is a digit; a stage holds some
// digits in each thread's registers and spreads the others over the threads.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/families/pass.hpp"
#include "kernels/schedule/schedule.hpp"

namespace fftune {

constexpr int kWarp = 32;
constexpr int kBulkAlignment = 16;  // bytes, of the addresses and the size of a bulk copy

struct Digit {
  int extent = 1;
  int kept = extent;  // values left once it is transformed: those of `live`
  int axis = -1;
  int loop = -1;
  int span = 1;    // the axis's input index is the sum of digit * span
  int weight = 1;  // its output index is the sum of digit * weight
  int64_t source_stride = 0;
  int64_t sink_stride = 0;
  // The values that it takes up in shared memory. A prime makes room for its convolution, whose own digits
  // take none and lie along an axis of their own.
  int room = kept;
  int prime = -1;  // for a digit of a convolution
  // The outputs of its butterfly that are computed. From there on, a position has their slots for its values.
  Band live;
};

// The values 0, step, 2 * step, ... of a digit.
struct Range {
  int digit = 0;
  int count = 1;
  int step = 1;
};

int product(const std::vector<Range>& ranges);

struct Stage {
  std::vector<Range> held;   // in the order they are transformed
  std::vector<Range> lanes;  // fastest first; a task is one setting of these
  bool matrix = false;       // four lanes share a butterfly
  size_t origin = 0;         // among the schedule's stages
  // A prime's convolution runs as several stages in a row: there through its digits, and back.
  int prime = -1;
  int part = 0, parts = 1;
  int blocks = 1;  // of a cluster, whose threads take the tasks as if they were one block's

  int fields = 1;  // that a thread holds, where the pass turns. Elsewhere they are a lane.

  int tasks() const { return product(lanes); }
  int tasks_per_block() const { return static_cast<int>(ceil_div(tasks(), blocks)); }
};

struct Tiling {
  std::vector<Digit> digits;
  std::vector<Stage> stages;
  // The first digit of a real transform. Its outputs past the middle are mirror images and are not computed;
  // all that follows is a complex transform, whose results past kx = nx / 2 are stored conjugated at -k.
  // A real transform that starts with a copy has none, and computes the whole spectrum.
  int halved = -1;
  // The digit whose value is a block's rank in its cluster. Only the last stage sees more than that value.
  int spread = -1;
  int field = -1;  // the digit of a pass that holds several

  // The lanes of the first stage follow the source, and those of the last the sink.
  Tiling(const Pass& pass, const Factoring& factoring, const std::vector<int>& tile);

  // Values between stages.
  int64_t cells() const;
  // Values that a thread holds in a stage, in its complex form and over all fields; and those of them that
  // are live.
  int held_cells(const Stage& stage) const;
  int live_cells(const Stage& stage) const;
  // Sorts lanes by one of a digit's strides. A matrix stage's four stay first.
  void order_lanes(Stage& stage, int64_t Digit::* stride) const;

 private:
  void add_digit(const Pass& pass, const Radix& radix, std::vector<int>& done);
  void add_convolution(const Pass& pass, const std::vector<int>& radices);
  void spread_over(int blocks);
  void prune(const Pass& pass);
};

// How a stage's tasks are dealt to threads, one to each in every round.
struct Deal {
  int threads, rounds;

  Deal(const Stage& stage, const Schedule& schedule)
      : threads(schedule.threads * stage.blocks),
        rounds(static_cast<int>(ceil_div(stage.tasks(), threads))) {}

  // May lie past the last task.
  int task(int thread, int round) const { return round * threads + thread; }
  int warp_of(int task) const { return task % threads / kWarp; }
};

// A copy has the loads of several rounds in flight: all of them, unless butterflies need the registers.
inline int rounds_copied_together(const Pass& pass, const Deal& deal) {
  return pass.axes.empty() ? deal.rounds : std::min(deal.rounds, 8);
}

// Whether it is the first digit of a transform that an earlier pass began.
inline bool continues(const Pass& pass, const Digit& digit) {
  return digit.axis == 0 && digit.weight == 1 && pass.axes[0].continues();
}
// The roots of unity that multiply a held digit's values: none, one or two.
int roots_of(const Pass& pass, const Digit& digit);
// The twiddles that one task loads.
int twiddles_of(const Pass& pass, const Tiling& tiling, const Stage& stage);

// Values in the sink's side of a tile if that is contiguous and aligned for a bulk copy, else 0.
int64_t bulk_cells(const Pass& pass, const std::vector<int>& tile);

// Whether the input's side of every tile is runs at regular strides, and only a contiguous loop ends ragged.
bool can_prefetch(const Pass& pass, const std::vector<int>& tile);

inline bool keeps_items_apart(const Pass& pass, const std::vector<int>& tile) {
  return tile[0] > 0 && pass.loops[0].count % tile[0] == 0;
}

Grid grid_of(const Pass& pass, const std::vector<int>& tile);

}  // namespace fftune
