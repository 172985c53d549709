// A cosine axis follows Makhoul: with its samples reordered, V is their real transform and w = exp(-i pi /
// 2N),
//
//   X[k] - i X[N - k] = 2 w^k V[k].
//
// So each V[k] stands for two reals, and the transposed pass gives type 3. A sine alternates the samples'
// signs.
#include "kernels/emit/round_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

namespace fftune {

Value RoundText::named(const std::string& name, bool real) {
  return real ? Value{math.input(name)} : math.complex_input(name);
}

Value RoundText::loaded(const std::string& expression, bool real) {
  const std::string name = new_name('a');
  loads_ += fmt::format("  const {} {} = {};\n", real ? "Real" : "Complex", name, expression);
  return named(name, real);
}

Value RoundText::preloaded(const std::string& expression, bool real) {
  return named(kernel_.preloaded_factors.declare(real ? "Real" : "Complex", expression), real);
}

Value RoundText::constant(const Index& at) {
  const bool early = kernel_.schedule.early && stage_.prime < 0 && !stage_.held.empty();  // see own_indices
  Declarations& scope = early ? kernel_.early_twiddles : twiddles_;
  return math.complex_input(
      scope.declare("Complex", fmt::format("load_constant({})", kernel_.indices.pointer("table", at))));
}

Value RoundText::times(const Value& value, const Condition& test, long double if_so, long double if_not) {
  if (test.always() || test.never()) return value * (test.always() ? if_so : if_not);
  const std::string factor = fmt::format("({} ? Real({}) : Real({}))", test.text(),
                                         static_cast<double>(if_so), static_cast<double>(if_not));
  return math.multiply(value, Value{math.input(factor)});
}

// w^k
Value RoundText::quarter_turn(const Position& position) {
  return constant(kernel_.at.along(0, position, &Digit::weight) +
                  kernel_.constants.quarter_turns(pass_.axes[0].length));
}

std::string RoundText::initialiser(const Value& value, bool real) {
  const std::string re = math.use(value.re);
  return real ? fmt::format("Real({})", re) : fmt::format("hook::Complex({}, {})", re, math.use(value.im));
}

HookPoint RoundText::point_of(Place place, const Position& position, bool mirrored,
                              const Condition& wanted) const {
  const TileAccess& access = kernel_.access;
  HookPoint point{wanted, kernel_.at.item(position), kernel_.at.field(position)};
  for (size_t a = 0; a < point.index.size(); ++a)
    point.index[a] = access.index_along(kAxisNames[a], place, position, mirrored);
  const HookSite& site = *pass_.port(place).hook;
  const Workload& workload = site.workload;
  const bool middle = site.moment == Moment::middle;
  point.offset = [=, this, &access, &site, &workload](const Operand& operand) {
    const Index field = middle ? 0 : point.field;
    const Index outer = point.item * operand.strides[0] + field * operand.field_stride;
    if (site.is_dense(operand)) {  // the port's own offset costs less. A middle's is within an item.
      const Extents5 dense = middle ? Extents5{} : dense_strides(workload.extents_at(site.moment));
      return access.offset(place, position, mirrored) + outer + point.item * -dense[0] + field * -dense[1];
    }
    Index offset = outer;
    for (size_t a = 0; a < point.index.size(); ++a) {
      const Band band = workload.is_spectral(site.moment) ? workload.bands()[a] : Band{};
      const int64_t gap = band.high > 0 && operand.strides[a + 1] != 0 ? band.gap(workload.grid()[a]) : 0;
      const Index skipped = gap > 0 ? kernel_.indices.number(at_least(point.index[a], band.low)) * -gap : 0;
      offset = offset + (point.index[a] + skipped) * operand.strides[a + 1];
    }
    return offset;
  };
  return point;
}

// One stored value, at k or at -k.
Value RoundText::read(Place place, const Position& position, bool mirrored, const Condition& wanted) {
  if (wanted.never()) return {};
  const Port& port = pass_.port(place);
  if (!port.hook) return loaded(kernel_.access.read(place, position, mirrored, wanted), port.real);
  const std::string name = new_name('h');
  work_ +=
      fmt::format("  {} {}{{}};\n", value_type(*port.hook), name) +
      call_hook(*port.hook, point_of(place, position, mirrored, wanted), name, kernel_.indices, operands_);
  return named(name, port.real);
}

void RoundText::write(Place place, const Position& position, bool mirrored, const Condition& wanted,
                      const Value& value) {
  if (wanted.never()) return;
  const Port& port = pass_.port(place);
  if (!port.hook) {  // of a cosine axis
    stores_ += kernel_.access.write(place, position, mirrored, wanted, math.use(value.re));
    return;
  }
  const std::string name = new_name('h');
  stores_ += fmt::format("  auto {} = {};\n", name, initialiser(value, port.real)) +
             call_hook(*port.hook, point_of(place, position, mirrored, wanted), name, kernel_.indices,
                       kernel_.schedule.preload ? operands_ : late_operands_);
}

Value RoundText::load(Place place, const Position& position, const Condition& wanted) {
  const TileAccess& access = kernel_.access;
  if (!access.may_hold(place, position) || wanted.never()) return {};
  if (place == Place::shared || !(pass_.port(place).hook || pass_.is_wall()))
    return loaded(access.load(place, position, wanted), access.is_real(place));
  const auto [direct, mirror, lone] = access.halves(place, position);
  const Value value = read(place, position, false, wanted & direct);
  if (is_signal(place)) return times(value, access.is_negated(position), -1, 1);
  const Value other = read(place, position, true, wanted & mirror);
  if (pass_.is_wall()) return math.multiply({value.re, -other.re}, quarter_turn(position).conjugate());
  return times(math.add(value, other.conjugate()), pass_.sink.adjoint ? true : lone, 0.5, 1);
}

void RoundText::store(Place place, const Position& position, const Condition& wanted, Value value) {
  const TileAccess& access = kernel_.access;
  if (!scale_) scale_ = math.input("scale");
  if (!access.may_hold(place, position) || wanted.never()) return;
  const bool scaled = pass_.scaled && place != Place::shared;
  const auto scale = [&](Scalar part) { return scaled ? math.multiply(part, *scale_) : part; };
  if (place == Place::shared || !(pass_.port(place).hook || pass_.is_wall())) {
    const std::string re = math.use(scale(value.re));
    const std::string im = access.is_real(place) ? "" : math.use(scale(value.im));
    stores_ += access.store(place, position, wanted, re, im);
    return;
  }
  const auto [direct, mirror, lone] = access.halves_to_store(place, position);
  if (is_signal(place)) {
    value = times(value, access.is_negated(position), -1, 1);
  } else if (pass_.is_wall()) {
    value = math.multiply(value, quarter_turn(position)) * 2;
  } else if (pass_.sink.adjoint) {
    value = times(value, lone, 1, 2);
  }
  value = {scale(value.re), scale(value.im)};
  write(place, position, false, wanted & direct, value);
  write(place, position, true, wanted & mirror, pass_.is_wall() ? Value{-value.im} : value.conjugate());
}

// At one stored mode. The result is zero where that is not wanted.
Values RoundText::middle(const Position& position, bool mirrored, const Condition& wanted, const Task& task,
                         const Values& fields) {
  Values results(pass_.turn->fields.out);
  if (wanted.never()) return results;
  const Port& port = pass_.turn->factors;
  const bool preload = kernel_.schedule.preload;
  const Condition exists = wanted & (preload ? task.exists & task.guard : task.exists);
  if (!port.hook) {  // of a cosine axis
    const std::string factor = kernel_.access.read(Place::factors, position, mirrored, exists);
    return {math.multiply(fields[0], preload ? preloaded(factor, true) : loaded(factor, true))};
  }
  std::vector<std::string> values;
  for (const Value& value : fields) values.push_back(initialiser(value, port.real));
  const std::string name = new_name('h');
  const bool has_array = port.hook->workload.fields[0] > 0;
  add_work(fmt::format("  {} {}[{}] = {{{}}};\n", value_type(*port.hook), name, pass_.turn->fields.most(),
                       fmt::join(values, ", ")) +
           call_hook(*port.hook, point_of(Place::factors, position, mirrored, exists),
                     has_array ? name : name + "[0]", kernel_.indices,
                     preload ? kernel_.preloaded_factors : operands_));
  for (size_t f = 0; f < results.size(); ++f) {
    const std::string result = fmt::format("{}[{}]", name, f);
    results[f] = named(wanted.always()
                           ? result
                           : fmt::format("({} ? {} : {}{{}})", wanted.text(), result, value_type(*port.hook)),
                       port.real);
  }
  return results;
}

// Where the pass is real, a value stands for its mirror image too. Factors are then averaged, but code must
// run at each stored mode.
Values RoundText::turn(const Position& position, const Task& task, const Values& fields) {
  const TileAccess& access = kernel_.access;
  if (!pass_.turn->factors.hook && !pass_.is_wall()) {
    if (!kernel_.schedule.preload)
      return {math.multiply(fields[0], load(Place::factors, position, task.exists))};
    const std::string factor = access.load(Place::factors, position, task.exists & task.guard);
    return {math.multiply(fields[0], preloaded(factor, access.is_real(Place::factors)))};
  }
  const auto [direct, mirror, lone] = access.halves(Place::factors, position);
  const Value root = pass_.is_wall() ? quarter_turn(position) : Value{};
  Values at_k, at_minus_k;
  for (const Value& field : fields) {
    const Value value = pass_.is_wall() ? math.multiply(field, root) * 2 : field;
    at_k.push_back(pass_.is_wall() ? Value{value.re} : value);
    at_minus_k.push_back(pass_.is_wall() ? Value{-value.im} : value.conjugate());
  }
  Values results = middle(position, false, direct, task, at_k);
  const Values others = middle(position, true, mirror, task, at_minus_k);
  for (size_t f = 0; f < results.size(); ++f) {
    results[f] = pass_.is_wall() ? math.multiply({results[f].re, -others[f].re}, root.conjugate())
                                 : times(math.add(results[f], others[f].conjugate()), lone, 0.5, 1);
  }
  return results;
}

void RoundText::add_work(const std::string& statements) {
  work_ += math.declarations(pass_.precision, kernel_.schedule.packed) + statements;
}

void RoundText::finish() {
  add_work(late_operands_.text().substr(std::exchange(late_text_, late_operands_.text().size())) +
           std::exchange(stores_, {}));
  scale_.reset();
}

std::string RoundText::text(const char* after_loads) const {
  return loads_ + operands_.text() + twiddles_.text() + after_loads + work_;
}

}  // namespace fftune
