// Writes a stage: load, twiddle, butterfly, store. A transposed stage does the conjugate of each in reverse.
#pragma once

#include <string>
#include <vector>

#include "kernels/emit/addressing/tile_access.hpp"
#include "kernels/emit/math/butterfly.hpp"
#include "kernels/emit/math/constants.hpp"

namespace fftune {

// What the stages of one kernel share.
struct KernelParts {
  KernelParts(const Pass& pass, const Schedule& schedule, const Tiling& tiling, const SharedLayout& layout)
      : pass(pass),
        schedule(schedule),
        tiling(tiling),
        constants(pass.precision),
        at(pass, schedule, tiling, indices),
        access(pass, schedule, tiling, layout, at, indices) {}

  const Pass& pass;
  const Schedule& schedule;
  const Tiling& tiling;
  Declarations indices{"i"};
  Declarations early_twiddles{"e"};
  Declarations preloaded_factors{"f"};
  Constants constants;
  Coordinates at;
  TileAccess access;
};

// A filter's last stage turns: it runs forward, multiplies by the factors and runs transposed.
enum class Direction : int { forward, transposed, turning };

std::string write_stage(KernelParts& kernel, size_t number, Direction direction);

}  // namespace fftune
