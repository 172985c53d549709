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

// The standard grids with real factors, then complex factors, complex data and zero padding.
constexpr std::string_view kFilterWorkloads =
    "filter-f32-32x32x32-real filter-f32-64x64x64-real filter-f32-80x80x112-real filter-f32-96x96x96-real "
    "filter-f32-96x96x144-real filter-f32-128x128x128-real filter-f32-192x192x192-real "
    "filter-f32-256x256x256-real filter-f64-32x32x32-real filter-f64-64x64x64-real "
    "filter-f64-80x80x112-real filter-f64-96x96x96-real filter-f64-96x96x144-real "
    "filter-f64-128x128x128-real filter-f64-192x192x192-real filter-f64-256x256x256-real "
    "filter-f32-128x128x128 cfilter-f32-128x128x128 cfilter-f64-96x96x96 "
    "filter-f32-288x288-from256x256-b64 filter-f32-128x128x128-from64x64x64-real "
    "filter-f32-256x256x256-from128x128x128-real filter-f64-128x128x128-from64x64x64-real "
    "filter-f64-192x192x192-from96x96x96-real";

constexpr std::string_view kAwkwardWorkloads =
    // Large primes and long axes: brain atlases, a weather grid, large images.
    "r2c-f32-106x106x106 c2r-f32-127x127x127 c2r-f64-64x64x67 c2c-f32-59x61x67 r2c-f32-182x218x182 "
    "c2r-f32-197x233x189 r2c-f32-721x1440-b4 r2c-f32-4096x4096 c2r-f32-4096x4096 c2c-f64-3072x3072 "
    // Rows padded to 512 and to 128 bytes.
    "r2c-f32-100x100x100-in1280000x12800x128x1 c2r-f64-96x96x96-in516096x5376x56x1 "
    // Windows: inside two layers of ghost cells, and a quarter of each of 8 images.
    "r2c-f64-128x128x128-in2230272x17424x132x1 c2c-f32-512x512-b8-in1048576x1024x1-out1048576x1024x1 "
    // Interleaved: a vector field, and the second step of PyTorch's rfftn on 256^3.
    "r2c-f32-128x128x128-b3-in1x49152x384x3-out1x24960x195x3 c2c-f32-256x256-b129-in1x33024x129";

constexpr std::string_view kKeptWorkloads =
    // Neural operators.
    "r2c-f32-64x64x64-keep16x16x8-b128 c2r-f32-64x64x64-keep16x16x8-b128 "
    "r2c-f32-256x256-keep32x16-b512 c2r-f32-256x256-keep32x16-b512 "
    "r2c-f32-128x128-keep64x33-b512 r2c-f32-265x265-keep24x12-b256 "
    // Turbulence, dealiased by the 2/3 rule.
    "r2c-f32-256x256x256-keep171x171x86 c2r-f32-256x256x256-keep171x171x86 "
    "r2c-f64-128x128x128-keep85x85x43-b3 c2r-f64-96x96x96-keep64x64x33-b6 "
    // Plane waves.
    "ic2c-f64-45x72x75-keep23x36x37-b96 c2c-f32-256x256x256-keep128x128x128 "
    // Open boundaries.
    "r2c-f32-256x256x256-from128x128x128 c2r-f32-128x128x128-from64x64x64-b3";

// Cosines and sines: flows between walls, chip placement, plasma wakefields.
constexpr std::string_view kWalledWorkloads =
    "r2r-f32-128x128x128-dct2xdct2xdct2 r2r-f32-128x128x128-dct3xdct3xdct3 "
    "r2r-f64-256x256x256-dct2xdct2xdct2 "
    "r2r-f32-512x512-dct2xdct2 r2r-f32-2048x2048-dct3xdst3 r2r-f64-1024x1024-dst2xdst2 "
    "filter-f64-128x128x128-dct2xdct2xdct2-real filter-f32-256x256x256-dct2xdct2xdct2-real "
    "filter-f64-128x128x512-dct2xdct2xfft-real filter-f64-64x128x128-dct2xfftxfft-real "
    "filter-f64-128x192x192-dst2xfftxfft-real filter-f64-1024x1024-dst2xdst2-real";

constexpr std::array kSuites{
    Suite{"standard", "r2c c2r", kStandardGrids},
    Suite{"field", "r2c c2r", kFieldGrids},
    Suite{"complex", "c2c", kStandardGrids},
    Suite{.name = "batched", .workloads = kBatchedWorkloads},
    Suite{.name = "filters", .workloads = kFilterWorkloads},
    Suite{.name = "awkward", .workloads = kAwkwardWorkloads},
    Suite{.name = "kept", .workloads = kKeptWorkloads},
    Suite{.name = "walls", .workloads = kWalledWorkloads},
};

}  // namespace fftune
