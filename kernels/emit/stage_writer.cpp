#include "kernels/emit/stage_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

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
  RoundWriter(KernelParts& kernel, size_t number)
      : kernel_(kernel),
        pass_(kernel.pass),
        tiling_(kernel.tiling),
        stage_(tiling_.stages[number]),
        from_(number == 0 ? Place::source : Place::shared),
        to_(number + 1 == tiling_.stages.size() ? Place::sink : Place::shared),
        sign_(pass_.transposed ? -pass_.sign : pass_.sign) {
    if (pass_.transposed) std::swap(from_, to_);
  }

  void add(const Task& task) {
    task_ = task;
    values_.assign(product(stage_.held), {});
    load();
    for (size_t step = 0; step < stage_.held.size(); ++step) {
      const size_t h = pass_.transposed ? stage_.held.size() - 1 - step : step;
      pass_.transposed ? twiddle(h) : continue_earlier_pass(h);
      stage_.matrix ? multiply_by_matrix() : butterflies(h);
      pass_.transposed ? continue_earlier_pass(h) : twiddle(h);
    }
    store();
  }

  std::string text(const char* after_loads) const { return loads_ + twiddles_.text() + after_loads + work_; }

 private:
  // Registers are numbered with the first held digit fastest.
  int stride(size_t h) const {
    return product({stage_.held.begin(), stage_.held.begin() + static_cast<int>(h)});
  }
  int coordinate(int value, size_t h) const { return value / stride(h) % stage_.held[h].count; }
  bool is_halved(size_t h) const { return h < stage_.held.size() && stage_.held[h].digit == tiling_.halved; }
  bool is_kept(int value) const {
    return !is_halved(0) || coordinate(value, 0) < tiling_.digits[tiling_.halved].kept;
  }
  int count() const { return static_cast<int>(values_.size()); }

  Position position(int value) const {
    Position position = task_.position;
    for (size_t h = 0; h < stage_.held.size(); ++h) {
      const Range& held = stage_.held[h];
      position[held.digit] = position[held.digit] + coordinate(value, h) * held.step;
    }
    return position;
  }

  void load() {
    const bool real = kernel_.access.is_real(from_);
    for (int v = 0; v < count(); ++v) {
      if (from_ != Place::source && !is_kept(v)) continue;
      const std::string name = fmt::format("a{}", names_++);
      loads_ += fmt::format("  const {} {} = {};\n", real ? "Real" : "Complex", name,
                            kernel_.access.load(from_, position(v), task_.exists));
      values_[v] = real ? Value{math_.input(name)} : math_.complex_input(name);
    }
  }

  void store() {
    const bool scaled = pass_.scaled && to_ != Place::shared;
    const Scalar scale = math_.input("scale");
    const auto use = [&](Scalar part) { return math_.use(scaled ? math_.multiply(part, scale) : part); };
    std::string stores;
    for (int v = 0; v < count(); ++v) {
      if (to_ != Place::source && !is_kept(v)) continue;
      const std::string re = use(values_[v].re);
      const std::string im = kernel_.access.is_real(to_) ? "" : use(values_[v].im);
      stores += kernel_.access.store(to_, position(v), task_.exists, re, im);
    }
    work_ += math_.declarations(pass_.precision, kernel_.schedule.packed) + stores;
  }

  void multiply_by_root(int v, int rows, int columns, const Index& row, const Index& column) {
    if (row.is_zero() || column.is_zero() || !is_kept(v)) return;
    const Index at = row * columns + column + kernel_.constants.twiddles(rows, columns, pass_.sign);
    Declarations& scope = kernel_.schedule.early ? kernel_.early_twiddles : twiddles_;
    const Value root = math_.complex_input(
        scope.declare("Complex", fmt::format("load_constant({})", kernel_.indices.pointer("table", at))));
    values_[v] = math_.multiply(values_[v], pass_.transposed ? root.conjugate() : root);
  }

  // Between a digit's outputs and the digits of its axis that later stages transform.
  void twiddle(size_t h) {
    const int d = stage_.held[h].digit;
    const Digit& digit = tiling_.digits[d];
    for (int v = 0; v < count() && digit.span > 1; ++v) {
      Position later = position(v);
      const Index k = later[d];
      std::fill_n(later.begin(), d + 1, 0);  // digits are listed in the order of their stages
      multiply_by_root(v, digit.extent, digit.span, k, kernel_.at.along(digit.axis, later, &Digit::span));
    }
  }

  // Between an earlier pass's outputs and the axis that continues its transform.
  void continue_earlier_pass(size_t h) {
    const Digit& digit = tiling_.digits[stage_.held[h].digit];
    if (!pass_.continuation || digit.axis != 0 || digit.weight != 1) return;
    const auto [rows, row_length] = *pass_.continuation;
    const Index column = kernel_.at.iteration(pass_.loops.size() - 1, task_.position);
    std::string quotient = fmt::format("unsigned{} / {}", "(" + column.text() + ")", row_length);
    if (column.high() / row_length >= rows)
      quotient += fmt::format(" % {}", rows);  // keeps idle lanes in the table
    const Index k = kernel_.indices.variable(quotient, rows - 1);
    for (int v = 0; v < count(); ++v) {
      multiply_by_root(v, pass_.axes[0].length, rows, kernel_.at.along(0, position(v), &Digit::span), k);
    }
  }

  void butterflies(size_t h) {
    const int step = stride(h);
    Values line(stage_.held[h].count);
    for (int first = 0; first < count(); ++first) {
      if (coordinate(first, h) != 0 || !is_kept(first)) continue;
      for (size_t i = 0; i < line.size(); ++i) line[i] = values_[first + i * step];
      line = !is_halved(h)      ? complex_dft(math_, line, sign_)
             : pass_.transposed ? hermitian_dft(math_, line, sign_)
                                : real_dft(math_, line, sign_);
      for (size_t i = 0; i < line.size(); ++i) values_[first + i * step] = line[i];
    }
  }

  void multiply_by_matrix() {
    const std::string name = fmt::format("m{}", names_++);
    std::string parts;
    for (int v = 0; v < count(); ++v) {
      const std::string re = math_.use(values_[v].re);
      parts += fmt::format("{{{}, {}}}, ", re, math_.use(values_[v].im));
      values_[v] = math_.complex_input(fmt::format("{}[{}]", name, v));
    }
    const int64_t fragments = kernel_.constants.fragments(tiling_.digits[stage_.held[0].digit].extent, sign_);
    work_ += math_.declarations(pass_.precision, kernel_.schedule.packed) +
             fmt::format("  Complex {0}[] = {{{1}}};\n  matrix_dft({0}, table + {2} + thread % {3});\n", name,
                         parts, fragments, kWarp);
  }

  KernelParts& kernel_;
  const Pass& pass_;
  const Tiling& tiling_;
  const Stage& stage_;
  Place from_, to_;
  int sign_;

  Arithmetic math_;
  Declarations twiddles_{"w"};
  std::string loads_, work_;
  int names_ = 0;
  Task task_;
  Values values_;
};

}  // namespace

std::string write_stage(KernelParts& kernel, size_t number) {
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
  const int together = overlaid || stage.held.empty() ? deal.rounds : most_held / tiling.held_cells(stage);

  std::string text;
  for (int round = 0; round < deal.rounds;) {
    RoundWriter writer(kernel, number);
    const Condition guard = predicated ? Condition(true) : kernel.at.task(stage, round).exists;
    for (const int end = std::min(round + together, deal.rounds); round < end; ++round) {
      Task task = kernel.at.task(stage, round);
      if (!predicated && std::exchange(task.exists, true) != guard) break;
      writer.add(task);
    }
    text += fmt::format("  {}{{\n{}  }}\n", guard.always() ? "" : "if (" + guard.text() + ") ",
                        indented(writer.text(overlaid ? "  sync_block();\n" : "")));
  }
  return text;
}

}  // namespace fftune
