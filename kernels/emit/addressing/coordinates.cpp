#include "kernels/emit/addressing/coordinates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

namespace fftune {

Coordinates::Coordinates(const Pass& pass, const Schedule& schedule, const Tiling& tiling,
                         Declarations& indices)
    : pass_(pass), schedule_(schedule), tiling_(tiling), indices_(indices), origins_(pass.loops.size()) {
  int64_t inner = pass.cluster;
  if (inner > 1) rank_ = indices.variable(fmt::format("block % {}U", inner), inner - 1);
  for (size_t l = pass.loops.size() - 1; l > 0; --l) {
    const int64_t blocks = ceil_div(pass.loops[l].count, schedule.tile[l]);
    if (blocks == 1) continue;
    origins_[l] =
        indices.variable(fmt::format("block / {}U % {}U", inner, blocks), blocks - 1) * schedule.tile[l];
    inner *= blocks;
  }
  origins_[0] = indices.variable(fmt::format("block / {}U", inner), std::numeric_limits<int32_t>::max()) *
                schedule.tile[0];
}

// Deal::task() in CUDA.
std::string Coordinates::task_expression(const Deal& deal, int round) const {
  const std::string first =
      deal.threads == schedule_.threads
          ? "thread"
          : indices_.declare("unsigned", (rank_ * schedule_.threads).text() + " + thread");
  return round == 0 ? first : fmt::format("({} + {})", first, deal.task(0, round));
}

// task / inner % count. Where a round only shifts the first round's value, it is written as that.
Index Coordinates::lane_digit(const Deal& deal, int round, int inner, int count) const {
  const auto value = [&](int thread, int in_round) { return deal.task(thread, in_round) / inner % count; };
  bool shifted = true;
  for (int thread = 0; thread < deal.threads; ++thread) {
    shifted = shifted && value(thread, round) == value(thread, 0) + value(0, round);
  }
  const int written = shifted ? 0 : round;
  int max = 0;
  for (int thread = 0; thread < deal.threads; ++thread) max = std::max(max, value(thread, written));
  Index shift = shifted ? value(0, round) : 0;
  if (max == 0) return shift;
  std::string expression = task_expression(deal, written);
  if (inner > 1) expression += fmt::format(" / {}", inner);
  if (deal.task(deal.threads - 1, written) / inner >= count) expression += fmt::format(" % {}", count);
  return indices_.variable(expression, max) + shift;
}

Task Coordinates::task(const Stage& stage, int round, bool back) const {
  const Deal deal(stage, schedule_);
  Task task{Position(tiling_.digits.size())};
  if (stage.blocks < pass_.cluster) task.position[tiling_.spread] = rank_;
  int inner = 1;
  for (const Range& lane : stage.lanes) {
    task.position[lane.digit] = lane_digit(deal, round, inner, lane.count);
    inner *= lane.count;
  }
  if (deal.task(deal.threads - 1, round) >= stage.tasks()) {
    task.exists = Condition(fmt::format("({} < {})", task_expression(deal, round), stage.tasks()));
  }
  for (size_t l = 1; l < pass_.loops.size(); ++l) {
    task.exists = task.exists & at_most(iteration(l, task.position), pass_.loops[l].count - 1);
  }
  if (const int64_t lines = pass_.loops[0].count; lines % schedule_.tile[0] != 0) {
    task.exists =
        task.exists & Condition(fmt::format("({} < batch * {})", iteration(0, task.position).text(), lines));
  }
  if (tiling_.field >= 0) {
    const Fields& fields = pass_.turn->fields;
    task.exists = task.exists & at_most(task.position[tiling_.field], (back ? fields.out : fields.in) - 1);
  }
  if (!task.exists.always() && !task.exists.never())
    task.exists = Condition(indices_.declare("bool", task.exists.text()));
  return task;
}

Index Coordinates::iteration(size_t loop, const Position& position) const {
  Index iteration = origins_[loop];
  for (size_t d = 0; d < position.size(); ++d) {
    if (std::cmp_equal(tiling_.digits[d].loop, loop)) iteration = iteration + position[d];
  }
  return iteration;
}

Index Coordinates::item(const Position& position) const {
  Index lines = iteration(0, position);
  if (pass_.loops[0].count == 1) return lines;
  return {indices_.declare("long long", fmt::format("{} / {}", lines.text(), pass_.loops[0].count)),
          kMaxElements};
}

Index Coordinates::field(const Position& position) const {
  return tiling_.field >= 0 ? position[tiling_.field] : strand(kFieldAxis, position);
}

Index Coordinates::index_of(const Index& slot, const Band& band, int64_t length) const {
  if (band.high == 0 || band.covers(length)) return slot;
  return slot + indices_.number(at_least(slot, band.low)) * band.gap(length);
}

Index Coordinates::along(size_t axis, const Position& position, int Digit::* scale) const {
  Index index;
  for (size_t d = 0; d < position.size(); ++d) {
    const Digit& digit = tiling_.digits[d];
    if (std::cmp_not_equal(digit.axis, axis)) continue;
    const bool transformed = scale == &Digit::weight;
    index = index +
            (transformed ? index_of(position[d], digit.live, digit.extent) : position[d]) * (digit.*scale);
  }
  return index;
}

Index Coordinates::coordinate(char axis, const Position& position, bool at_sink) const {
  const auto own = std::ranges::find(pass_.axes, axis, &Axis::name);
  if (own == pass_.axes.end()) return strand(axis, position);
  const Index index = along(own - pass_.axes.begin(), position, at_sink ? &Digit::weight : &Digit::span);
  return own->weight(at_sink) == 1 ? index : index * own->weight(at_sink) + strand(axis, position);
}

Index Coordinates::strand(char axis, const Position& position, bool wrapped) const {
  for (const Loop& loop : pass_.loops) {
    const auto found = std::ranges::find(loop.strands, axis, &Strand::axis);
    if (found != loop.strands.end())
      return index_of(strand_slot(axis, position, wrapped), found->band, found->length);
  }
  return 0;
}

Index Coordinates::strand_slot(char axis, const Position& position, bool wrapped) const {
  for (size_t l = 0; l < pass_.loops.size(); ++l) {
    int64_t inner = 1;
    for (const auto& [name, whole, band] : pass_.loops[l].strands | std::views::reverse) {
      const int64_t length = band.slots(whole);
      const int64_t faster = std::exchange(inner, inner * length);
      if (name != axis) continue;
      Index all = iteration(l, position);
      if (l > 0 && pass_.loops[l].strands.size() == 1 && !wrapped) return all;
      std::string part = fmt::format("{}({}) / {}", l > 0 ? "unsigned" : "", all.text(), faster);
      if (all.high() / faster >= length) part += fmt::format(" % {}", length);
      return indices_.variable(part, length - 1);
    }
  }
  return 0;
}

}  // namespace fftune
