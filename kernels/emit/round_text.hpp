// The text of some rounds of a stage, all loads first; and how values cross a port within it, through memory,
// a hook or the rule of a cosine axis.
#pragma once

#include <optional>

#include "kernels/emit/hook_text.hpp"
#include "kernels/emit/stage_writer.hpp"

namespace fftune {

class RoundText {
 public:
  RoundText(KernelParts& kernel, const Stage& stage) : kernel_(kernel), pass_(kernel.pass), stage_(stage) {}

  Arithmetic math;

  Value load(Place place, const Position& position, const Condition& wanted);
  void store(Place place, const Position& position, const Condition& wanted, Value value);
  // One mode through a filter's middle: a value for each field that goes in, and then for each that comes
  // out.
  Values turn(const Position& position, const Task& task, const Values& fields);
  Value constant(const Index& at);

  std::string new_name(char letter) { return letter + std::to_string(names_++); }
  // After the arithmetic that has been used so far.
  void add_work(const std::string& statements);
  // Of one task, whose stores follow its arithmetic.
  void finish();
  std::string text(const char* after_loads) const;

 private:
  Value named(const std::string& name, bool real);
  Value loaded(const std::string& expression, bool real);
  Value preloaded(const std::string& expression, bool real);
  Value times(const Value& value, const Condition& test, long double if_so, long double if_not);
  Value quarter_turn(const Position& position);
  std::string initialiser(const Value& value, bool real);
  HookPoint point_of(Place place, const Position& position, bool mirrored, const Condition& wanted) const;
  Value read(Place place, const Position& position, bool mirrored, const Condition& wanted);
  void write(Place place, const Position& position, bool mirrored, const Condition& wanted,
             const Value& value);
  Values middle(const Position& position, bool mirrored, const Condition& wanted, const Task& task,
                const Values& fields);

  KernelParts& kernel_;
  const Pass& pass_;
  const Stage& stage_;
  Declarations twiddles_{"w"}, operands_{"o"}, late_operands_{"l"};
  size_t late_text_ = 0;  // how much of theirs has been written
  std::string loads_, work_, stores_;
  int names_ = 0;
  std::optional<Scalar> scale_;
};

}  // namespace fftune
