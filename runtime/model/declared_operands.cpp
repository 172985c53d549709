// The operands of a workload's hooks: where they lie, and which layouts are valid.
#include <algorithm>

#include "runtime/model/workload.hpp"
#include "runtime/support/failure.hpp"

namespace fftune {
namespace {

// An operand that several hooks name must suit them all.
Extents5 extents_of(const Workload& workload, const Declared& operand) {
  std::optional<Extents5> extents;
  for (const Moment moment : kMoments) {
    if (!operand.is_named_by(moment)) continue;
    Extents5 here = workload.extents_at(moment);
    if (moment == Moment::middle) here[1] = std::max(operand.components, 1);
    for (size_t a = 0; extents && a < here.size(); ++a) {
      if (here[a] == (*extents)[a]) continue;
      if (!operand.strides || (*operand.strides)[a] != 0)
        refuse(operand.name + " is named by hooks whose arrays differ in shape; declare one for each");
      here[a] = 1;
    }
    extents = here;
  }
  return extents.value();
}

void require_valid_strides(const Declared& operand, const Extents5& extents) {
  const Extents5& strides = *operand.strides;
  std::array<size_t, 5> order{4, 3, 2, 1, 0};
  std::ranges::stable_sort(order, {}, [&](size_t a) { return strides[a]; });
  int64_t span = 1;
  for (const size_t a : order) {
    if (extents[a] == 1) continue;
    if (strides[a] < 0) refuse(operand.name + " has a negative stride; copy it to a dense array");
    if (operand.written && strides[a] < span)
      refuse(operand.name + " is written, so it can neither broadcast nor overlap itself");
    if (strides[a] > (kMaxElements - span) / (extents[a] - 1))
      refuse(operand.name + " spans more than 2^40 elements");
    span += (extents[a] - 1) * strides[a];
  }
}

}  // namespace

Extents5 Workload::extents_at(Moment moment) const {
  const auto [z, y, x] = is_spectral(moment) ? mode_extents() : data_extents();
  return {batch, moment == Moment::middle ? 1 : fields_at(moment == Moment::after), z, y, x};
}

Extents5 dense_strides(const Extents5& extents) {
  Extents5 strides{0, 0, 0, 0, 1};
  for (size_t a = strides.size() - 1; a > 0; --a) strides[a - 1] = strides[a] * extents[a];
  return strides;
}

Workload with_hooks(Workload workload, Hooks hooks) {
  if (hooks.code == Hooks{}.code && hooks.operands.empty()) return checked(workload);
  if (hooks.code == Hooks{}.code) refuse("there are operands, but no hook; leave them out");
  workload.code = UserCode(Hooks{hooks.code});
  workload = checked(workload);
  hooks = studied(std::move(hooks));
  for (Declared& operand : hooks.operands) {
    if (operand.on_host) continue;
    const Extents5 extents = extents_of(workload, operand);
    Extents5 strides = operand.strides.value_or(dense_strides(extents));
    for (size_t a = 0; a < strides.size(); ++a) strides[a] *= extents[a] == 1 ? 0 : 1;
    operand.strides = strides;
  }
  workload.code = UserCode(std::move(hooks));
  return checked(workload);
}

void require_valid_code(const Workload& workload) {
  const UserCode& code = workload.code;
  if (workload.fields[0] > 0 && !code.has(Moment::middle))
    refuse("-fields needs a filter with the hook `middle`, which mixes them");
  if (!code) return;
  if (code.has(Moment::middle) && (!workload.is_filter() || workload.real_factors))
    refuse("the hook `middle` takes the place of a filter's factors, so it needs a filter without -real");
  if (std::ranges::max(workload.grid()) > INT32_MAX) refuse("with hooks, an axis must be shorter than 2^31");
  if (workload.inplace && (code.has(Moment::before) || code.has(Moment::after)))
    refuse("-inplace needs an input and an output; with hooks, let `after` assign what `before` reads");
  if ((code.has(Moment::before) && workload.in_strides != Strides{}) ||
      (code.has(Moment::after) && workload.out_strides != Strides{}))
    refuse("-in does not go with `before`, nor -out with `after`; give the strides to the operands");
  for (const Declared& operand : code->operands) {
    if (operand.strides) require_valid_strides(operand, extents_of(workload, operand));
  }
  for (const Declared& operand : code->operands) {  // whose extents above are those that its hooks share
    if (operand.written && extents_of(workload, operand) != workload.extents_at(Moment::after))
      refuse(operand.name + " is written, so it can neither broadcast nor overlap itself");
  }
}

Operand declared_operand(const Workload& workload, size_t number) {
  const Declared& declared = workload.code->operands[number];
  const int64_t width = declared.width;
  const Extents5 strides = declared.strides.value_or(Extents5{});
  const Extents5 extents = declared.on_host ? Extents5{1, 1, 1, 1, 1} : extents_of(workload, declared);
  const auto stored = [&](size_t a) { return strides[a] == 0 ? 1 : extents[a]; };
  const Rows rows{.count = stored(0) * stored(1) * stored(2) * stored(3),
                  .used = width * stored(4),
                  .pitch = width * strides[3],
                  .width = width,
                  .step = width * strides[4],
                  .ny = stored(3),
                  .nz = stored(2),
                  .plane_pitch = width * strides[2],
                  .item_pitch = width * strides[0],
                  .fields = stored(1),
                  .field_pitch = width * strides[1]};
  const int64_t scalars = rows.offset(rows.scalars() - 1) + 1;
  return {.name = declared.name,
          .access = declared.written ? Access::update : Access::read,
          .slot = kFirstDeclared + number,
          .array = kFirstDeclared + number,
          .precision = declared.precision,
          .width = declared.width,
          .extents = {extents[0], extents[2], extents[3], extents[4]},
          .strides = {strides[0], strides[2], strides[3], strides[4]},
          .rows = rows,
          .bytes = static_cast<size_t>(scalars * scalar_bytes(declared.precision)),
          .fields = extents[1],
          .field_stride = strides[1],
          .on_host = declared.on_host};
}

}  // namespace fftune
