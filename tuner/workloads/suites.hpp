// The built-in suites, as data.
#pragma once

#include <array>
#include <string_view>

namespace fftune {

// Every kind, in both precisions, on every grid. Lists are separated by spaces.
struct Suite {
  std::string_view name;
  std::string_view kinds;
  std::string_view grids;
};

// From the public kernel request NVlabs/kda pull request 7.
constexpr std::string_view kStandardGrids =
    "32x32x32 64x64x64 96x96x96 128x128x128 192x192x192 256x256x256 80x80x112 96x96x144";

// From public application runs.
constexpr std::string_view kFieldGrids =
    "44x44x44 45x45x45 52x52x52 75x75x75 84x84x84 100x100x100 216x216x216 25x32x32 64x64x46 80x80x104 "
    "108x108x80 144x84x80 256x128x128 1x64x256";

constexpr std::array kSuites{
    Suite{"standard", "r2c c2r", kStandardGrids},
    Suite{"field", "r2c c2r", kFieldGrids},
    Suite{"complex", "c2c", kStandardGrids},
};

}  // namespace fftune
