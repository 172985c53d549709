#include "kernels/emit/addressing/prefetch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/emit/addressing/coordinates.hpp"
#include "kernels/emit/hook_text.hpp"

namespace fftune {
namespace {

// Neighbouring blocks with narrower runs pool their tiles and split them by rows, so that DRAM sees long
// runs.
constexpr int kWidePrefetchBytes = 1024;

struct Extent {
  int64_t count, stride;
};

// A tile as equal runs, at every combination of the `outer` extents.
struct Runs {
  int64_t length = 1;
  std::vector<Extent> outer;

  explicit Runs(std::vector<Extent> extents) {
    std::ranges::sort(extents, {}, &Extent::stride);
    for (const Extent& extent : extents) {
      if (extent.stride == length) {
        length *= extent.count;
      } else if (extent.count > 1) {
        outer.push_back(extent);
      }
    }
  }
};

}  // namespace

std::string write_prefetch(const Pass& pass, const Schedule& schedule, const Tiling& tiling,
                           const std::string& block) {
  const auto stride = [&](const auto& part) { return part.stride(pass.transposed); };
  const int bytes = pass.bytes(pass.input());
  Declarations indices("p");
  const Coordinates at(pass, schedule, tiling, indices);
  std::vector<Extent> extents;
  for (const Axis& axis : pass.axes) {
    const bool halved = pass.transposed && pass.halves() && !pass.is_wall() && &axis == &pass.axes.back();
    extents.push_back({halved ? axis.length / 2 + 1 : axis.length, stride(axis)});
  }

  // The blocks of a cluster each take a slab of the first axis.
  Index start;
  if (pass.cluster > 1) start = at.rank() * ((extents[0].count /= pass.cluster) * extents[0].stride);
  Index member;
  int pooled = 1;
  std::string pooled_length;
  for (size_t l = 0; l < pass.loops.size(); ++l) {
    const Loop& loop = pass.loops[l];
    const int tile = schedule.tile[l];
    if (l == 0 || stride(loop) != 1 || loop.count <= tile) {
      extents.push_back({std::min<int64_t>(tile, l == 0 ? tile : loop.count), stride(loop)});
      start = start + at.origin(l) * stride(loop);
      continue;
    }
    pooled = std::max(kWidePrefetchBytes / (tile * bytes), 1);
    const std::string origin = at.origin(l).text();
    member = indices.variable(fmt::format("{} / {} % {}", origin, tile, pooled), pooled - 1);
    const Index first = at.origin(l) + member * -tile;
    start = start + first;
    pooled_length = fmt::format("smaller({}, {} - {})", pooled * tile, loop.count, first.text());
  }

  const Runs runs(extents);
  int64_t count = 1;
  for (const Extent& extent : runs.outer) {
    start =
        start + Index(fmt::format("(run / {} % {})", count, extent.count), extent.count - 1) * extent.stride;
    count *= extent.count;
  }
  const Grid grid = grid_of(pass, schedule.tile);
  using fmt::arg;
  std::string prefetches;
  const auto add = [&](const std::string& base, int size, const char* condition) {
    prefetches += fmt::format("{}    prefetch_if(thread % {} == 0{}, {} + {}, {} * {}, {})",
                              prefetches.empty() ? "" : ",\n", kWarp, condition, base, start.text(),
                              pooled_length.empty() ? std::to_string(runs.length) : pooled_length, size,
                              schedule.load == LoadHint::streaming);
  };
  if (const auto& hook = pass.input().hook) {  // the arrays that lie as its dense input would
    const Extents5 dense = dense_strides(hook->workload.extents_at(hook->moment));
    for (const Operand& operand : hook->operands) {
      if (!hook->is_dense(operand) ||
          (hook->workload.fields_at(false) > 1 && operand.field_stride != dense[1]))
        continue;
      if (operand.strides[0] == dense[0] || operand.shared())
        add(name_of(operand), operand.element_bytes(), operand.shared() ? " && batch == 1" : "");
    }
  } else {
    add(pass.transposed ? "sink" : "source", bytes, "");
  }
  return fmt::format(
      "  if (const unsigned block = {block} {sign} {ahead}; block / {per_group}U * {lines}LL < batch * "
      "{per_item}) {{\n"
      "{indices}"
      "  for (int run = {member} + thread / {warp} * {pooled}; run < {count}; run += {step})\n"
      "{prefetches};\n"
      "  }}\n",
      arg("block", block), arg("sign", schedule.reverse ? '-' : '+'), arg("ahead", schedule.ahead),
      arg("per_group", grid.blocks_per_group), arg("lines", grid.lines_per_group),
      arg("per_item", grid.lines_per_item), arg("indices", indices.text()), arg("member", member.text()),
      arg("warp", kWarp), arg("pooled", pooled), arg("count", count),
      arg("step", pooled * schedule.threads / kWarp), arg("prefetches", prefetches));
}

}  // namespace fftune
