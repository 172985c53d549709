// The loads and stores of a tile's values: at the source, at the sink, and in shared memory between stages.
#pragma once

#include <string>

#include "kernels/emit/addressing/coordinates.hpp"
#include "kernels/schedule/shared_layout.hpp"

namespace fftune {

// Of the kernel's pointer to it.
inline std::string name_of(Place place) {
  return std::array{"source", "cells", "sink", "factors", "result"}.at(static_cast<size_t>(place));
}

class TileAccess {
 public:
  TileAccess(const Pass& pass, const Schedule& schedule, const Tiling& tiling, const SharedLayout& layout,
             const Coordinates& coordinates, Declarations& indices)
      : pass_(pass),
        schedule_(schedule),
        tiling_(tiling),
        layout_(layout),
        at_(coordinates),
        indices_(indices) {}

  bool is_real(Place place) const {
    return place == Place::shared ? pass_.has_real_cells() : pass_.port(place).real;
  }

  // False where the value is sure to lie outside the port's window. Loads and stores test the rest.
  bool may_hold(Place place, const Position& position) const;

  // An expression.
  std::string load(Place place, const Position& position, const Condition& wanted) const;
  // Statements. `im` is not used at a real place.
  std::string store(Place place, const Position& position, const Condition& wanted, const std::string& re,
                    const std::string& im) const;

  // Statements that move the sink's side of the tile whole.
  std::string bulk_load() const;
  std::string bulk_store() const;

  // Which of X[k] and X[-k] a port holds, and whether it would hold both but for its window. Along a cosine
  // axis they are the two reals that a value stands for.
  struct Halves {
    Condition direct, mirror, lone;
  };
  Halves halves(Place place, const Position& position) const;
  // The same, so that each is stored once.
  Halves halves_to_store(Place place, const Position& position) const;

  // Of one of those halves.
  std::string read(Place place, const Position& position, bool mirrored, const Condition& wanted) const;
  std::string write(Place place, const Position& position, bool mirrored, const Condition& wanted,
                    const std::string& value) const;
  // Where it lies in a buffer with no fold, and along an axis of the whole grid.
  Index offset(Place place, const Position& position, bool mirrored) const;
  Index index_along(char axis, Place place, const Position& position, bool mirrored) const;
  // Whether a sample of a sine axis changes its sign.
  Condition is_negated(const Position& position) const;

 private:
  struct Offsets {
    Index axes, outer_loops, last_loop;
  };

  Offsets offsets(Place place, const Position& position, bool mirrored) const;
  Condition is_odd_sample(const Position& position) const;
  Condition in_window(Place place, const Position& position, bool mirrored) const;
  Index slot(const Axis& axis, const Position& position, bool mirrored) const;
  bool in_shared_memory(Place place) const {
    return place == Place::shared || (place == Place::sink && schedule_.bulk);
  }
  Index negated(const Index& k, int length) const;
  Index sink_origin(bool of_overflow = false) const;
  std::string folded(Place place, const Index& within, const Index& outer, const Position& position) const;
  std::string address(Place place, const Position& position, bool mirrored) const;

  const Pass& pass_;
  const Schedule& schedule_;
  const Tiling& tiling_;
  const SharedLayout& layout_;
  const Coordinates& at_;
  Declarations& indices_;
};

}  // namespace fftune
