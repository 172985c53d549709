#include "kernels/emit/stage_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "kernels/emit/rader.hpp"
#include "kernels/emit/round_text.hpp"
#include "runtime/support/text.hpp"

namespace fftune {
namespace {

std::string indented(std::string_view lines) {
  std::string text;
  for (const std::string_view line : split(lines, '\n')) {
    if (!line.empty()) text.append("  ").append(line) += '\n';
  }
  return text;
}

// Writes some rounds of a stage as one scope, all loads first.
class RoundWriter {
 public:
  RoundWriter(KernelParts& kernel, size_t number, Direction direction)
      : kernel_(kernel),
        pass_(kernel.pass),
        tiling_(kernel.tiling),
        stage_(tiling_.stages[number]),
        direction_(direction),
        from_(number == static_cast<size_t>(stage_.part) ? Place::source : Place::shared),
        to_(number + stage_.parts - stage_.part == tiling_.stages.size() ? Place::sink : Place::shared) {
    if (direction == Direction::turning) to_ = from_;
    if (direction == Direction::transposed) std::swap(from_, to_);
    if (to_ == Place::source && pass_.turn) to_ = Place::result;
  }

  void add(const Task& task) {
    task_ = task;
    values_.assign(product(stage_.held), {});
    transposed_ = direction_ == Direction::transposed;
    if (stage_.prime >= 0) return convolve();
    std::vector<Values> fields(stage_.fields > 1 ? pass_.turn->fields.in : 1);
    for (size_t f = 0; f < fields.size(); ++f) {
      choose_field(f);
      values_.assign(count(), {});
      for (int v = 0; v < count(); ++v) {
        if (!transposed_ || is_live(v))
          values_[v] = text_.load(from_, transposed_ ? slots(v) : position(v), task_.exists);
      }
      transform();
      fields[f] = values_;
    }
    if (direction_ == Direction::turning) fields = turned(fields);
    for (size_t f = 0; f < fields.size(); ++f) {
      choose_field(f);
      values_ = fields[f];
      if (direction_ == Direction::turning) transform();
      for (int v = 0; v < count(); ++v) {
        if (transposed_ || is_live(v))
          text_.store(to_, transposed_ ? position(v) : slots(v), task_.exists, values_[v]);
      }
    }
    text_.finish();
  }

  std::string text(const char* after_loads) const { return text_.text(after_loads); }

 private:
  // Registers are numbered with the first held digit fastest.
  int stride(size_t h) const {
    return product({stage_.held.begin(), stage_.held.begin() + static_cast<int>(h)});
  }
  int coordinate(int value, size_t h) const { return value / stride(h) % stage_.held[h].count; }
  bool is_halved(size_t h) const { return h < stage_.held.size() && stage_.held[h].digit == tiling_.halved; }
  const Digit& held_digit(size_t h) const { return tiling_.digits[stage_.held[h].digit]; }
  // As an output of all held digits, or of the first few.
  bool is_live(int value, size_t digits = SIZE_MAX) const {
    for (size_t h = 0; h < std::min(digits, stage_.held.size()); ++h) {
      if (!held_digit(h).live.holds(coordinate(value, h), held_digit(h).extent)) return false;
    }
    return true;
  }
  int count() const { return static_cast<int>(values_.size()); }
  int sign() const { return transposed_ ? -pass_.sign : pass_.sign; }

  Position position(int value) const {
    Position position = task_.position;
    for (size_t h = 0; h < stage_.held.size(); ++h) {
      const Range& held = stage_.held[h];
      position[held.digit] = position[held.digit] + coordinate(value, h) * held.step;
    }
    return position;
  }

  // Where that value lies as a live output.
  Position slots(int value) const {
    Position at = position(value);
    for (size_t h = 0; h < stage_.held.size(); ++h) {
      const Digit& held = held_digit(h);
      if (held.kept < held.extent)
        at[stage_.held[h].digit] = held.live.slot(coordinate(value, h), held.extent);
    }
    return at;
  }

  void transform() {
    for (size_t step = 0; step < stage_.held.size(); ++step) {
      const size_t h = transposed_ ? stage_.held.size() - 1 - step : step;
      const int d = stage_.held[h].digit;
      for (int v = 0; v < count(); ++v) {
        if (is_live(v, transposed_ ? h + 1 : h)) values_[v] = entering(d, position(v), values_[v]);
      }
      stage_.matrix ? multiply_by_matrix() : butterflies(h);
      for (int v = 0; v < count(); ++v) {
        if (is_live(v, transposed_ ? h : h + 1)) values_[v] = leaving(d, position(v), values_[v]);
      }
    }
  }

  // A value on its way into a digit's butterfly, and out of it.
  Value entering(int d, const Position& at, const Value& value) {
    return transposed_ ? twiddled(d, at, value) : continued(d, at, value);
  }
  Value leaving(int d, const Position& at, const Value& value) {
    return transposed_ ? continued(d, at, value) : twiddled(d, at, value);
  }

  Value times_root(const Value& value, int rows, int columns, const Index& row, const Index& column,
                   bool conjugate) {
    if (row.is_zero() || column.is_zero()) return value;
    const Value root =
        text_.constant(row * columns + column + kernel_.constants.twiddles(rows, columns, pass_.sign));
    return math_.multiply(value, conjugate ? root.conjugate() : root);
  }

  // Between a digit's outputs and the digits of its axis that later stages transform.
  Value twiddled(int d, Position later, const Value& value) {
    const Digit& digit = tiling_.digits[d];
    const Index k = later[d];
    std::fill_n(later.begin(), d + 1, 0);  // digits are listed in the order of their stages
    // A convolution's own transforms all have the sign -1.
    return times_root(value, digit.extent, digit.span, k, kernel_.at.along(digit.axis, later, &Digit::span),
                      digit.prime >= 0 ? pass_.sign > 0 : transposed_);
  }

  // Between an earlier pass's outputs and the axis that continues its transform.
  Value continued(int d, const Position& at, const Value& value) {
    if (!continues(pass_, tiling_.digits[d])) return value;
    const Axis& axis = pass_.axes[0];
    const Index k = kernel_.at.strand(axis.name, at, true);  // idle lanes too must stay in the table
    return times_root(value, axis.length, axis.sink_weight, kernel_.at.along(0, at, &Digit::span), k,
                      transposed_);
  }

  void butterflies(size_t h) {
    const int step = stride(h);
    Values line(stage_.held[h].count);
    for (int first = 0; first < count(); ++first) {
      if (coordinate(first, h) != 0 || !is_live(first, h)) continue;
      for (size_t i = 0; i < line.size(); ++i) line[i] = values_[first + i * step];
      line = !is_halved(h) ? complex_dft(math_, line, sign())
             : transposed_ ? hermitian_dft(math_, line, sign())
                           : real_dft(math_, line, sign());
      for (size_t i = 0; i < line.size(); ++i) values_[first + i * step] = line[i];
    }
  }

  void choose_field(size_t field) {
    if (stage_.fields > 1) task_.position[tiling_.field] = static_cast<int64_t>(field);
  }

  // The values of each field after a filter's middle. From here on the stage runs transposed.
  std::vector<Values> turned(const std::vector<Values>& fields) {
    std::vector<Values> results(pass_.turn->fields.out, Values(count()));
    for (int v = 0; v < count(); ++v) {
      if (!is_live(v) || !kernel_.access.may_hold(Place::factors, slots(v))) continue;
      Values mode;
      for (const Values& field : fields) mode.push_back(field[v]);
      mode = text_.turn(slots(v), task_, mode);
      for (size_t f = 0; f < results.size(); ++f) results[f][v] = mode[f];
    }
    transposed_ = true;
    return results;
  }

  // One stage of Rader's algorithm: see rader.hpp.
  void convolve() {
    const Rader rader(kernel_, stage_.prime);
    const int part = transposed_ ? stage_.parts - 1 - stage_.part : stage_.part;
    const int middle = stage_.parts / 2;
    const int d = stage_.held[0].digit;
    for (int v = 0; v < count(); ++v) {
      const Position at = position(v);
      values_[v] = part > 0 ? text_.load(Place::shared, rader.within(at), task_.exists)
                            : entering(stage_.prime, rader.outside(at),
                                       text_.load(from_, rader.outside(at), task_.exists & rader.holds(at)));
      if (part > middle) values_[v] = twiddled(d, at, values_[v]);
    }
    values_ = complex_dft(math_, values_, -1);
    if (part == middle) {
      const Position& origin = task_.position;
      const Condition first = task_.exists & at_most(rader.frequency(origin), 0);
      const Value head = entering(stage_.prime, origin, text_.load(from_, origin, first));
      text_.store(to_, origin, first, leaving(stage_.prime, origin, math_.add(head, values_[0])));
      for (int v = 0; v < count(); ++v)
        values_[v] = math_.multiply(values_[v], text_.constant(rader.weight(position(v), sign())));
      values_[0] = math_.add(values_[0], head);
      values_ = complex_dft(math_, values_, -1);
    }
    for (int v = 0; v < count(); ++v) {
      const Position at = position(v);
      if (part + 1 == stage_.parts) {
        text_.store(to_, rader.outside(at), task_.exists & rader.holds(at),
                    leaving(stage_.prime, rader.outside(at), values_[v]));
      } else {
        text_.store(Place::shared, rader.within(at), task_.exists,
                    part < middle ? twiddled(d, at, values_[v]) : values_[v]);
      }
    }
    text_.finish();
  }

  void multiply_by_matrix() {
    const std::string name = text_.new_name('m');
    std::string parts;
    for (int v = 0; v < count(); ++v) {
      const std::string re = math_.use(values_[v].re);
      parts += fmt::format("{{{}, {}}}, ", re, math_.use(values_[v].im));
      values_[v] = math_.complex_input(fmt::format("{}[{}]", name, v));
    }
    const int64_t fragments =
        kernel_.constants.fragments(tiling_.digits[stage_.held[0].digit].extent, sign());
    text_.add_work(fmt::format("  Complex {0}[] = {{{1}}};\n  matrix_dft({0}, table + {2} + thread % {3});\n",
                               name, parts, fragments, kWarp));
  }

  KernelParts& kernel_;
  const Pass& pass_;
  const Tiling& tiling_;
  const Stage& stage_;
  Direction direction_;
  Place from_, to_;  // for a convolution, of all its stages together

  RoundText text_{kernel_, stage_};
  Arithmetic& math_ = text_.math;
  bool transposed_ = false;
  Task task_;
  Values values_;
};

}  // namespace

std::string write_stage(KernelParts& kernel, size_t number, Direction direction) {
  const Tiling& tiling = kernel.tiling;
  const Stage& stage = tiling.stages[number];
  const Deal deal(stage, kernel.schedule);
  // A bulk copy's cells overlay those between stages, so all threads must read before any writes.
  const bool bulk = kernel.schedule.bulk && number + 1 == tiling.stages.size();
  const bool overlaid = bulk && number > 0;
  // Idle threads usually branch round a round. They go along, with predicates on their loads and stores,
  // where all must meet, and where branches would keep the rounds' loads apart.
  const bool predicated = bulk || stage.matrix || stage.held.empty();

  int most_held = 0;
  for (const Stage& any : tiling.stages) most_held = std::max(most_held, tiling.held_cells(any));
  int together = most_held / tiling.held_cells(stage);
  if (stage.held.empty()) together = rounds_copied_together(kernel.pass, deal);
  if (stage.prime >= 0) together = 1;
  if (overlaid) together = deal.rounds;
  // A convolution, and a copy beside it, have an index for every value. Declared at the kernel's top, these
  // would fill the registers.
  const bool preloads = direction == Direction::turning && kernel.schedule.preload;  // at the top
  const bool own_indices =
      !preloads && (stage.prime >= 0 || (stage.held.empty() && !kernel.pass.axes.empty()));

  const bool back = direction == Direction::transposed;
  std::string text;
  for (int round = 0; round < deal.rounds;) {
    RoundWriter writer(kernel, number, direction);
    const Condition guard = predicated ? Condition(true) : kernel.at.task(stage, round, back).exists;
    const std::optional<Declarations> outer = own_indices ? std::optional(kernel.indices) : std::nullopt;
    for (const int end = std::min(round + together, deal.rounds); round < end; ++round) {
      Task task = kernel.at.task(stage, round, back);
      if (!predicated && std::exchange(task.exists, true) != guard) break;
      task.guard = guard;
      if (!guard.never()) writer.add(task);
    }
    if (guard.never() && !outer) continue;
    text += fmt::format("  {}{{\n{}  }}\n", guard.always() ? "" : "if (" + guard.text() + ") ",
                        indented((outer ? kernel.indices.take_since(*outer) : "") +
                                 writer.text(overlaid ? "  sync_block();\n" : "")));
  }
  return text;
}

}  // namespace fftune
