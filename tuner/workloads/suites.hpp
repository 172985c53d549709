// The built-in suites, as data.
#pragma once

#include <array>
#include <string_view>

namespace fftune {

// Every kind, in both precisions, on every grid; then the workloads named. Lists are separated by spaces.
struct Suite {
  std::string_view name;
  std::string_view kinds;
  std::string_view grids;
  std::string_view workloads;
};

// From the public kernel request NVlabs/kda pull request 7.
constexpr std::string_view kStandardGrids =
    "32x32x32 64x64x64 96x96x96 128x128x128 192x192x192 256x256x256 80x80x112 96x96x144";

// From public application runs.
constexpr std::string_view kFieldGrids =
    "44x44x44 45x45x45 52x52x52 75x75x75 84x84x84 100x100x100 216x216x216 25x32x32 64x64x46 80x80x104 "
    "108x108x80 144x84x80 256x128x128 1x64x256";

// Batches beyond L2: several fields of a solver, channels of a network, stacks of images.
constexpr std::string_view kBatchedWorkloads =
    "r2c-f32-64x64x64-b128 c2r-f32-64x64x64-b128 r2c-f32-96x96x96-b36 r2c-f32-128x128x128-b6 "
    "c2r-f32-128x128x128-b6 r2c-f32-128x128x128-b24 r2c-f64-64x64x64-b64 r2c-f64-128x128x128-b6 "
    "c2c-f32-64x64x64-b64 c2c-f32-128x128x128-b12 c2r-f32-32x32x32-b512 r2c-f32-512x512-b128 "
    "c2r-f32-512x512-b128 r2c-f32-1024x1024-b32 c2c-f32-256x256-b256 c2c-f32-1024x1024-b16";

constexpr std::array kSuites{
    Suite{"standard", "r2c c2r", kStandardGrids},
    Suite{"field", "r2c c2r", kFieldGrids},
    Suite{"complex", "c2c", kStandardGrids},
    Suite{.name = "batched", .workloads = kBatchedWorkloads},
};

}  // namespace fftune
