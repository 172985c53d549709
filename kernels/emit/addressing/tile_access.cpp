#include "kernels/emit/addressing/tile_access.hpp"

#include <fmt/format.h>

#include <utility>

namespace fftune {

Condition TileAccess::in_window(Place place, const Position& position, bool mirrored) const {
  Condition held = true;
  if (place == Place::shared) return held;
  const bool sink = !is_signal(place);
  for (const Axis& axis : pass_.axes) {
    const Band& window = pass_.port(place).window.along(axis.name);
    const int length = axis.length * axis.weight(sink);
    if (sink ? !pass_.prunes(axis) : window.covers(length)) continue;
    const auto [low, high] = mirrored ? window.mirrored() : window;
    const Index k = at_.coordinate(axis.name, position, sink);
    held = held & (at_most(k, low - 1) | (high > 0 ? at_least(k, length - high) : false));
  }
  return held;
}

TileAccess::Halves TileAccess::halves(Place place, const Position& position) const {
  if (is_signal(place) || place == Place::shared || !pass_.mirrors())
    return {in_window(place, position, false), false, false};
  if (pass_.is_wall()) return {true, at_least(at_.along(0, position, &Digit::weight), 1), false};
  const int nx = pass_.axes.back().length * pass_.axes.back().sink_weight;
  const Index kx = at_.coordinate(pass_.axes.back().name, position, true);
  const Condition direct = at_most(kx, nx / 2);
  const Condition mirror = at_least(kx, (nx + 1) / 2) | at_most(kx, 0);
  return {direct & in_window(place, position, false), mirror & in_window(place, position, true),
          direct & mirror};
}

TileAccess::Halves TileAccess::halves_to_store(Place place, const Position& position) const {
  auto [direct, mirror, lone] = halves(place, position);
  if (is_real(place) && (place != Place::sink || !pass_.is_wall())) return {direct, false, lone};
  // Where the index that was halved is its own mirror image, X[-k] is computed too, and stores itself.
  const auto if_unpaired = [known = mirror](const Index& k, int length) {
    return known & at_least(k, 1) & at_most(k, (length - 1) / 2);
  };
  if (pass_.sink.half) {
    mirror = if_unpaired(at_.strand('x', position), pass_.axes.back().sink_weight);
  } else {
    const int halved = tiling_.halved;
    mirror = halved < 0 ? false : if_unpaired(position[halved], tiling_.digits[halved].extent);
  }
  return {direct, mirror, lone};
}

bool TileAccess::may_hold(Place place, const Position& position) const {
  const Halves held = halves(place, position);
  return !(held.direct | held.mirror).never();
}

// Of k or -k along a pruned axis, given that the sink holds it.
Index TileAccess::slot(const Axis& axis, const Position& position, bool mirrored) const {
  const Band& window = pass_.sink.window.along(axis.name);
  const int length = axis.length * axis.sink_weight;
  const auto [low, high] = mirrored ? window.mirrored() : window;
  const Index k = at_.coordinate(axis.name, position, true);
  const Condition past_gap = high > 0 && k.high() >= length - high ? at_least(k, low) : false;
  const Index gap = indices_.number(past_gap) * window.gap(length);
  return mirrored ? negated(k, static_cast<int>(window.slots(length))) + gap : k + gap * -1;
}

// -k modulo the length
Index TileAccess::negated(const Index& k, int length) const {
  if (k.is_zero()) return 0;
  if (k.low() > 0) return k * -1 + length;
  return indices_.variable(fmt::format("{0} == 0 ? 0 : {1} - {0}", k.text(), length), length - 1);
}

Index TileAccess::sink_origin(bool of_overflow) const {
  Index offset;
  for (size_t l = 0; l < pass_.loops.size(); ++l) {
    const int64_t stride = pass_.loops[l].sink_stride;
    offset = offset + at_.origin(l) * (of_overflow ? pass_.sink.fold->overflow_stride(stride) : stride);
  }
  return offset;
}

// The even samples come first, and then the odd ones backwards.
Condition TileAccess::is_odd_sample(const Position& position) const {
  return at_least(at_.along(0, position, &Digit::span), (pass_.axes[0].length + 1) / 2);
}

Condition TileAccess::is_negated(const Position& position) const {
  return is_sine(pass_.wall) ? is_odd_sample(position) : false;
}

Index TileAccess::index_along(char axis, Place place, const Position& position, bool mirrored) const {
  Index index = at_.coordinate(axis, position, !is_signal(place));
  const auto own = std::ranges::find(pass_.axes, axis, &Axis::name);
  if (own == pass_.axes.end()) return index;
  const int length = own->length * own->weight(!is_signal(place));
  if (!pass_.is_wall()) return mirrored ? negated(index, length) : index;
  if (!is_signal(place)) {  // a sine's coefficients run backwards
    const Index k = mirrored ? index * -1 + length : index;
    return is_sine(pass_.wall) ? k * -1 + (length - 1) : k;
  }
  const Condition odd = is_odd_sample(position);
  const Index even = index * 2, backwards = index * -2 + (2 * length - 1);
  if (odd.always() || odd.never()) return odd.always() ? backwards : even;
  return indices_.variable(fmt::format("{} ? {} : {}", odd.text(), backwards.text(), even.text()),
                           length - 1);
}

TileAccess::Offsets TileAccess::offsets(Place place, const Position& position, bool mirrored) const {
  const bool sink = !is_signal(place);
  Index axes;
  for (size_t a = 0; a < pass_.axes.size(); ++a) {
    const Axis& axis = pass_.axes[a];
    if (pass_.is_wall()) {
      axes = index_along(axis.name, place, position, mirrored) * axis.stride(sink);
      continue;
    }
    if (sink && pass_.prunes(axis)) {  // a loop over the same axis adds its part below
      const Index of_loop = axis.continues() ? at_.strand_slot(axis.name, position) : 0;
      axes = axes + (slot(axis, position, mirrored) + of_loop * -1) * (axis.sink_stride / axis.sink_weight);
      continue;
    }
    if (mirrored && pass_.sink.half) {
      const Index kx = at_.coordinate(axis.name, position, true);
      axes = axes +
             (negated(kx, axis.length * axis.sink_weight) + kx * -1) * (axis.sink_stride / axis.sink_weight);
    }
    const Index index = at_.along(a, position, sink ? &Digit::weight : &Digit::span);
    axes = axes + (mirrored && !pass_.sink.half ? negated(index, axis.length) : index) * axis.stride(sink);
  }
  Index outer_loops = tiling_.field >= 0 && !sink ? position[tiling_.field] * pass_.turn->fields.stride : 0;
  Index last_loop;
  for (size_t l = 0; l < pass_.loops.size(); ++l) {
    const Index iteration = at_.iteration(l, position) + at_.origin(l) * (in_shared_memory(place) ? -1 : 0);
    outer_loops = outer_loops + last_loop;
    last_loop = iteration *
                (l == 0 && place == Place::result ? pass_.turn->result_stride : pass_.loops[l].stride(sink));
  }
  return {axes, outer_loops, last_loop};
}

Index TileAccess::offset(Place place, const Position& position, bool mirrored) const {
  const auto [axes, outer_loops, last_loop] = offsets(place, position, mirrored);
  return outer_loops + last_loop + axes;
}

std::string TileAccess::address(Place place, const Position& position, bool mirrored) const {
  if (place == Place::shared) {
    Index offset;
    for (int d = 0; d < std::ssize(position); ++d) {
      if (d != tiling_.spread) offset = offset + position[d] * layout_.strides[d];
    }
    const std::string own = indices_.pointer("cells", offset);
    // Only the stage that holds the spread digit knows its value.
    const bool own_block =
        tiling_.spread < 0 || position[tiling_.spread].low() < position[tiling_.spread].high();
    return own_block ? own : fmt::format("in_block({}, {})", position[tiling_.spread].constant(), own);
  }
  const auto [axes, outer_loops, last_loop] = offsets(place, position, mirrored);
  const std::optional<Fold>& fold = pass_.port(place).fold;
  if (!fold || in_shared_memory(place))
    return indices_.pointer(name_of(in_shared_memory(place) ? Place::shared : place),
                            outer_loops + last_loop + axes);
  return fold->over_axes ? folded(place, axes, outer_loops + last_loop, position)
                         : folded(place, last_loop, outer_loops + axes, position);
}

// `within` is the value's place in its range, and `outer` the range's in the buffer.
std::string TileAccess::folded(Place place, const Index& within, const Index& outer,
                               const Position& position) const {
  const Fold& fold = *pass_.port(place).fold;
  const std::string value = indices_.declare("unsigned", within.text() + " + 0U");
  const std::string in_runs =
      fmt::format("({0} + {0} / {1} * {2})", value, fold.run_length, fold.run_stride - fold.run_length);
  if (!fold.overflows) return indices_.pointer(indices_.advanced(name_of(place), in_runs), outer);

  // The workspace has other strides between ranges. A thread whose values lie in many ranges chooses its
  // strides once, and then needs one multiplication for an address.
  const int capacity = fold.runs * fold.run_length;
  const std::string fits = at_most(within, capacity - 1).text();
  Index in_buffer;
  Index in_workspace;
  const auto add = [&](const Index& index, int64_t stride) {
    in_buffer = in_buffer + index * stride;
    in_workspace = in_workspace + index * fold.overflow_stride(stride);
  };
  for (size_t l = 0; l < (fold.over_axes ? pass_.loops.size() : 1); ++l)
    add(at_.iteration(l, position), pass_.loops[l].stride(!is_signal(place)));
  if (tiling_.field >= 0) add(position[tiling_.field], pass_.turn->fields.stride);
  std::string steps;
  for (size_t a = 0; a < pass_.axes.size() && !fold.over_axes; ++a) {
    const int64_t stride = pass_.axes[a].source_stride;
    const Index index = at_.along(a, position, &Digit::span);
    add(index + -index.constant(), stride);
    if (index.constant() == 0) continue;
    const std::string step = fmt::format("{} ? {} : {}", fits, stride, fold.overflow_stride(stride));
    // Products of 64 bits cost up to 40 more registers.
    const bool narrow = std::in_range<uint32_t>(stride * index.constant());
    steps +=
        fmt::format(" + {} * {}{}", indices_.declare("auto", step), index.constant(), narrow ? "U" : "LL");
  }
  const std::string side = indices_.pointer("side", in_workspace);
  return indices_.declare("auto*", fmt::format("{} ? {} + {} : {} + ({} - {})", fits,
                                               indices_.pointer(name_of(place), in_buffer), in_runs, side,
                                               value, capacity)) +
         steps;
}

std::string TileAccess::read(Place place, const Position& position, bool mirrored,
                             const Condition& wanted) const {
  if (wanted.never()) return is_real(place) ? "Real{}" : "Cell{}";
  const std::string at = address(place, position, mirrored);
  if (in_shared_memory(place)) {
    return wanted.always() ? fmt::format("*({})", at)
                           : fmt::format("({} ? *({}) : Cell{{}})", wanted.text(), at);
  }
  return wanted.always() ? fmt::format("load({})", at) : fmt::format("load_if({}, {})", wanted.text(), at);
}

std::string TileAccess::write(Place place, const Position& position, bool mirrored, const Condition& wanted,
                              const std::string& value) const {
  if (wanted.never()) return "";
  const std::string at = address(place, position, mirrored);
  if (in_shared_memory(place)) {
    return fmt::format("  {}*({}) = {};\n", wanted.always() ? "" : "if (" + wanted.text() + ") ", at, value);
  }
  return wanted.always() ? fmt::format("  store({}, {});\n", at, value)
                         : fmt::format("  store_if({}, {}, {});\n", wanted.text(), at, value);
}

std::string TileAccess::load(Place place, const Position& position, const Condition& wanted) const {
  const auto [direct, mirror, lone] = halves(place, position);
  const Condition halved = place == Place::sink && pass_.sink.adjoint ? true : lone;
  const std::string from_mirror = read(place, position, true, wanted & mirror);
  if (direct.never() && halved.never())
    return is_real(place) ? from_mirror : fmt::format("conjugate({})", from_mirror);
  std::string from_direct = read(place, position, false, wanted & direct);
  if (mirror.never() && halved.never()) return from_direct;
  return fmt::format("{}_part({}, {}, {})", is_real(place) ? "even" : "hermitian", from_direct, from_mirror,
                     halved.text());
}

std::string TileAccess::store(Place place, const Position& position, const Condition& wanted,
                              const std::string& re, const std::string& im) const {
  const auto [direct, mirror, lone] = halves_to_store(place, position);
  if (is_real(place)) return write(place, position, false, wanted & direct, re);
  const std::string weight =
      place == Place::sink && pass_.sink.adjoint ? fmt::format(" * ({} ? 1 : 2)", lone.text()) : "";
  const std::string value = fmt::format("Complex{{{1}{0}, {2}{0}}}", weight, re, im);
  const std::string first = write(place, position, false, wanted & direct, value);
  return first + write(place, position, true, wanted & mirror, "conjugate(" + value + ")");
}

std::string TileAccess::bulk_load() const {
  const int64_t cells = bulk_cells(pass_, schedule_.tile);
  const auto copy = [&](const Condition& wanted, const Index& to, const char* base, const Index& from,
                        int64_t count) {
    return fmt::format("  bulk_load_if({}, cells + {}, {} + {}, {}, barrier);\n", wanted.text(), to.text(),
                       base, from.text(), count * pass_.cell_bytes());
  };
  const Condition leader(std::string("(thread == 0)"));
  const std::optional<Fold>& fold = pass_.sink.fold;
  if (!fold) return copy(leader, 0, "sink", sink_origin(), cells);

  // A warp issues its copies one by one, so the warps share the runs.
  const int warps = schedule_.threads / kWarp;
  const Index warp = indices_.variable(fmt::format("thread / {}", kWarp), warps - 1);
  std::string text;
  for (int first = 0; first < fold->runs; first += warps) {
    const Index run = warp + first;
    text += copy(Condition(fmt::format("(thread % {} == 0)", kWarp)) & at_most(run, fold->runs - 1),
                 run * fold->run_length, "sink", sink_origin() + run * fold->run_stride, fold->run_length);
  }
  return fold->overflows ? text + copy(leader, cells - fold->runs, "side", sink_origin(true), fold->runs)
                         : text;
}

std::string TileAccess::bulk_store() const {
  return fmt::format("  bulk_store(sink + {}, cells, {});\n", sink_origin().text(),
                     bulk_cells(pass_, schedule_.tile) * pass_.cell_bytes());
}

}  // namespace fftune
