// From a kernel's block and thread numbers to positions in the tile and in memory.
#pragma once

#include <vector>

#include "kernels/emit/addressing/index.hpp"
#include "kernels/schedule/tiling.hpp"

namespace fftune {

// The value of each digit; its slot, once it is transformed.
using Position = std::vector<Index>;

// One thread's work in one round of a stage.
struct Task {
  Position position;  // with the held digits at their first value
  Condition exists;   // false past the stage's last task, and past the end of a loop
  Condition guard;    // what a branch round the task has tested, in place of `exists`
};

class Coordinates {
 public:
  Coordinates(const Pass& pass, const Schedule& schedule, const Tiling& tiling, Declarations& indices);

  // `back` is after the turn.
  Task task(const Stage& stage, int round, bool back) const;

  // Of this block in its cluster.
  const Index& rank() const { return rank_; }
  // The first iteration of a loop that this block takes, and the one at a position.
  const Index& origin(size_t loop) const { return origins_[loop]; }
  Index iteration(size_t loop, const Position& position) const;
  Index item(const Position& position) const;
  Index field(const Position& position) const;
  // The index along an axis: `scale` is a digit's span before the transform, and its weight after.
  Index along(size_t axis, const Position& position, int Digit::* scale) const;
  // The index along one of the grid's axes, at the source or at the sink.
  Index coordinate(char axis, const Position& position, bool at_sink) const;
  // What the loops add to that. In idle threads it is within the strand's length only if `wrapped`.
  Index strand(char axis, const Position& position, bool wrapped = false) const;
  // The same, as the loop counts it.
  Index strand_slot(char axis, const Position& position, bool wrapped = false) const;

 private:
  std::string task_expression(const Deal& deal, int round) const;
  Index index_of(const Index& slot, const Band& band, int64_t length) const;
  Index lane_digit(const Deal& deal, int round, int inner, int count) const;

  const Pass& pass_;
  const Schedule& schedule_;
  const Tiling& tiling_;
  Declarations& indices_;
  Index rank_;
  std::vector<Index> origins_;
};

}  // namespace fftune
