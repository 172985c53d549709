#include "kernels/schedule/tiling.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/support/factors.hpp"
#include "runtime/support/failure.hpp"

namespace fftune {
namespace {

constexpr int kMatrixLanes = 4;
constexpr int kMaxMatrixRadix = 16;

}  // namespace

int product(const std::vector<Range>& ranges) {
  int total = 1;
  for (const Range& range : ranges) total *= range.count;
  return total;
}

void Tiling::add_digit(const Pass& pass, const Radix& radix, std::vector<int>& done) {
  const auto axis = std::ranges::find(pass.axes, radix.axis, &Axis::name);
  const auto a = static_cast<int>(axis - pass.axes.begin());
  const int extent = radix.length;
  if (axis == pass.axes.end() || extent < 2 || axis->length / done[a] % extent != 0) {
    refuse("the recipe's radices do not divide its axes");
  }
  const int span = axis->length / done[a] / extent;
  stages.back().held.push_back({static_cast<int>(digits.size()), extent});
  digits.push_back({.extent = extent,
                    .axis = a,
                    .span = span,
                    .weight = done[a],
                    .source_stride = span * axis->source_stride,
                    .sink_stride = done[a] * axis->sink_stride});
  done[a] *= extent;
}

// Replaces the last stage, which holds a prime.
void Tiling::add_convolution(const Pass& pass, const std::vector<int>& radices) {
  const int prime = static_cast<int>(digits.size()) - 1;
  const int extent = digits[prime].extent;
  const int length = std::accumulate(radices.begin(), radices.end(), 1, std::multiplies{});
  if (radices.size() < 2 || largest_prime_factor(extent) != extent ||
      (length != extent - 1 && length < 2 * extent - 3))
    refuse("the recipe's convolution does not suit its prime");
  digits[prime].room = length + 1;
  int weight = 1;
  for (const int radix : radices) {
    digits.push_back({.extent = radix,
                      .axis = static_cast<int>(pass.axes.size()) + prime,
                      .span = length / weight / radix,
                      .weight = weight,
                      .room = 1,
                      .prime = prime});
    weight *= radix;
  }
  const size_t origin = stages.back().origin;
  stages.pop_back();
  const int parts = 2 * static_cast<int>(radices.size()) - 1;
  for (int part = 0; part < parts; ++part) {
    const int inner = std::min(part, parts - 1 - part);
    stages.push_back({.held = {{prime + 1 + inner, radices[inner]}},
                      .origin = origin,
                      .prime = prime,
                      .part = part,
                      .parts = parts});
  }
}

void Tiling::spread_over(int blocks) {
  const auto last = std::ranges::find_if(stages.back().held, [&](const Range& held) {
    return digits[held.digit].axis == 0 && digits[held.digit].span == 1 && held.count == blocks;
  });
  if (stages.size() == 1 || last == stages.back().held.end())
    refuse("in a cluster, a later stage must end the first axis with a radix of the cluster's size");
  spread = last->digit;
  digits[spread].room = 1;
  stages.back().blocks = blocks;
}

// Shared memory has room for the outputs of the first stage, and the inputs of the others.
void Tiling::prune(const Pass& pass) {
  for (const Stage& stage : stages) {
    if (stage.prime >= 0) continue;
    for (const Range& held : stage.held) {
      Digit& digit = digits[held.digit];
      digit.live = pass.live(pass.axes[digit.axis], digit.weight);
      if (held.digit == halved) digit.live = {std::min<int64_t>(digit.live.low, digit.extent / 2 + 1)};
      digit.kept = static_cast<int>(digit.live.slots(digit.extent));
      if (&stage == stages.data()) digit.room = digit.kept;
    }
  }
}

Tiling::Tiling(const Pass& pass, const Factoring& factoring, const std::vector<int>& tile) {
  if (tile.size() != pass.loops.size()) refuse("the recipe's tile does not fit its pass");
  std::vector<int> done(pass.axes.size(), 1);
  for (size_t s = 0; s < factoring.size(); ++s) {
    stages.push_back({.origin = s});
    for (const Radix& radix : factoring[s]) {
      add_digit(pass, radix, done);
      if (radix.convolution.empty()) continue;
      if (factoring[s].size() > 1) refuse("a convolution needs a stage of its own");
      add_convolution(pass, radix.convolution);
    }
  }
  // A convolution reads and writes its first value apart from the others.
  if ((pass.source.real && stages.front().prime >= 0) || (pass.turn && stages.back().prime >= 0))
    refuse("a convolution can neither start a real transform nor meet a filter's factors");
  if (!std::ranges::equal(done, pass.axes, {}, {}, &Axis::length))
    refuse("the recipe leaves an axis unfinished");
  if (pass.halves() && !stages[0].held.empty()) {
    std::ranges::stable_sort(stages[0].held, std::greater{}, &Range::count);  // the largest wastes least
    halved = stages[0].held[0].digit;
  }
  prune(pass);
  if (pass.cluster > 1) spread_over(pass.cluster);
  for (int l = 0; l < std::ssize(tile); ++l) {
    const Loop& loop = pass.loops[l];
    if (tile[l] <= 1) continue;
    digits.push_back(
        {.extent = tile[l], .loop = l, .source_stride = loop.source_stride, .sink_stride = loop.sink_stride});
  }
  if (pass.fields() > 1) {
    field = static_cast<int>(digits.size());
    digits.push_back(
        {.extent = pass.fields(), .source_stride = pass.turn->fields.stride, .sink_stride = kMaxElements});
    stages.back().fields = pass.fields();
  }

  std::vector<bool> transformed(digits.size());
  for (Stage& stage : stages) {
    Range* only = stage.held.size() == 1 ? stage.held.data() : nullptr;
    stage.matrix = pass.matrix && only && only->digit != halved && only->count % kMatrixLanes == 0 &&
                   only->count <= kMaxMatrixRadix;
    if (stage.matrix) {
      stage.lanes.push_back({only->digit, kMatrixLanes});
      *only = {only->digit, only->count / kMatrixLanes, kMatrixLanes};
    }
    for (int d = 0; d < std::ssize(digits); ++d) {
      const bool elsewhere = d == spread || d == stage.prime || (d == field && stage.fields > 1) ||
                             (digits[d].prime >= 0 && digits[d].prime != stage.prime);
      if (!elsewhere && std::ranges::count(stage.held, d, &Range::digit) == 0)
        stage.lanes.push_back({d, transformed[d] ? digits[d].kept : digits[d].extent});
    }
    for (const Range& held : stage.held) transformed[held.digit] = true;
    const bool follows_sink = &stage == &stages.back() && stages.size() > 1;
    order_lanes(stage, follows_sink ? &Digit::sink_stride : &Digit::source_stride);
  }
}

void Tiling::order_lanes(Stage& stage, int64_t Digit::* stride) const {
  std::ranges::sort(stage.lanes.begin() + (stage.matrix ? 1 : 0), stage.lanes.end(), {},
                    [&](const Range& lane) {
                      // A convolution's digits scatter, so they come last.
                      return std::tuple(digits[lane.digit].prime, digits[lane.digit].*stride, lane.digit);
                    });
}

int64_t Tiling::cells() const {
  int64_t total = 1;
  for (const Digit& digit : digits) total *= digit.room;
  return total;
}

int Tiling::held_cells(const Stage& stage) const {
  int total = stage.fields;
  for (const Range& range : stage.held) total *= range.digit == halved ? range.count / 2 + 1 : range.count;
  return total;
}

int Tiling::live_cells(const Stage& stage) const {
  int total = stage.fields;
  for (const Range& range : stage.held) total *= std::min(range.count, digits[range.digit].kept);
  return total;
}

int roots_of(const Pass& pass, const Digit& digit) {
  return (digit.span > 1 ? 1 : 0) + (continues(pass, digit) ? 1 : 0);
}

int twiddles_of(const Pass& pass, const Tiling& tiling, const Stage& stage) {
  int count = 0;
  for (const Range& held : stage.held) {
    const Digit& digit = tiling.digits[held.digit];
    count += roots_of(pass, digit) * (stage.matrix ? held.count : digit.kept - 1);
    if (continues(pass, digit)) count += digit.extent - digit.kept;  // these multiply its inputs
  }
  if (pass.is_wall() && &stage == &tiling.stages.back()) count += tiling.held_cells(stage) / stage.fields;
  if (stage.prime >= 0) {
    if (2 * stage.part + 1 == stage.parts) count += stage.held[0].count;
    if (stage.part == 0) count += stage.held[0].count * roots_of(pass, tiling.digits[stage.prime]);
  }
  return count;
}

int64_t bulk_cells(const Pass& pass, const std::vector<int>& tile) {
  const auto aligned = [&](int64_t cells) { return cells * pass.cell_bytes() % kBulkAlignment == 0; };
  if (pass.turn || pass.cluster > 1 || (pass.sink.fold && !pass.transposed) || pass.sink.half) return 0;
  if (pass.sink.hook || pass.is_wall()) return 0;
  int64_t cells = 1;
  int64_t last = 0;
  for (const Axis& axis : pass.axes) {
    if (axis.continues() && pass.prunes(axis)) return 0;
    const int64_t length = pass.stored(axis);
    cells *= length;
    last += (length - 1) * axis.sink_stride;
  }
  const std::optional<Fold>& fold = pass.sink.fold;
  for (size_t l = 0; l < tile.size(); ++l) {
    const Loop& loop = pass.loops[l];
    const bool moves = l == 0 || loop.count > tile[l];
    if (loop.count % tile[l] != 0 || (moves && !aligned(tile[l] * loop.sink_stride))) return 0;
    if (fold && tile[l] > 1) return 0;
    cells *= tile[l];
    last += (tile[l] - 1) * loop.sink_stride;
  }
  if (fold && !aligned(fold->run_length)) return 0;
  return !pass.axes.empty() && last + 1 == cells && aligned(cells) ? cells : 0;
}

bool can_prefetch(const Pass& pass, const std::vector<int>& tile) {
  for (size_t l = 0; l < tile.size(); ++l) {
    const Loop& loop = pass.loops[l];
    const bool contiguous = l > 0 && loop.stride(pass.transposed) == 1;
    if (loop.count % tile[l] != 0 && !contiguous) return false;
  }
  if (const auto& hook = pass.input().hook; pass.fields() > 1 || (hook && hook->bytes == 0)) return false;
  return !pass.input().fold && !pass.input().half && pass.share_in_window(pass.transposed) == 1;
}

Grid grid_of(const Pass& pass, const std::vector<int>& tile) {
  Grid grid{pass.loops[0].count, tile[0], pass.cluster};
  for (size_t l = 1; l < tile.size(); ++l) grid.blocks_per_group *= ceil_div(pass.loops[l].count, tile[l]);
  return grid;
}

}  // namespace fftune
