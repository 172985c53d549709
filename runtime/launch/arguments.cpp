#include "runtime/launch/arguments.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/support/failure.hpp"
#include "runtime/support/text.hpp"

namespace fftune {
namespace {

bool overlap(const void* a, size_t a_bytes, const void* b, size_t b_bytes) {
  const auto first = reinterpret_cast<uintptr_t>(a);
  const auto second = reinterpret_cast<uintptr_t>(b);
  return first < second + b_bytes && second < first + a_bytes;
}

bool is_same_array(const Operand& a, const Operand& b, const Buffers& buffers) {
  const auto layout = [](const Operand& of) {
    Strides strides = of.strides;
    for (size_t axis = 0; axis < strides.size(); ++axis) strides[axis] *= of.extents[axis] > 1 ? 1 : 0;
    return std::tuple(of.precision, of.width, of.extents, strides, of.fields,
                      of.fields > 1 ? of.field_stride : 0);
  };
  return buffers[a.slot] == buffers[b.slot] && layout(a) == layout(b);
}

// With hooks. A plan's own output holds partial results, so it can be only what the first pass alone reads.
bool may_overlap(const Workload& workload, const Operand& read, const Operand& other,
                 const Buffers& buffers) {
  if (read.access != Access::read) return false;
  if (other.access == Access::read) return true;
  if (!is_same_array(read, other, buffers)) return false;
  if (other.slot >= kFirstDeclared) return true;
  if (read.slot < kFirstDeclared) return false;
  const Declared& declared = workload.code->operands[read.slot - kFirstDeclared];
  return !declared.is_named_by(Moment::middle) && workload.kind != Kind::c2r;
}

std::string way_round_overlap(const Workload& workload, const Operand& operand) {
  if (workload.code) return ", or let `after` assign the very array that is read";
  if (operand.slot != kOutput || !(workload.is_filter() || !(workload.windowed() || workload.adjoint)))
    return "";
  return ", or plan " +
         (workload.strided() ? "in place with strides that agree" : to_string(workload) + "-inplace");
}

}  // namespace

std::vector<Operand> operands_of_call(const Workload& workload) {
  std::vector<Operand> operands = workload.operands();
  std::ranges::stable_sort(
      operands, {}, [](const Operand& operand) { return operand.slot == kFactors ? kInput : operand.slot; });
  return operands;
}

Buffers buffers_of_call(std::span<const Operand> operands, std::span<void* const> pointers, void* workspace) {
  Buffers buffers{.workspace = workspace};
  if (pointers.size() != operands.size()) {
    std::string names;
    for (const Operand& operand : operands) names.append(names.empty() ? "" : ", ").append(operand.name);
    refuse("the call has " + counted(pointers.size(), "operand") + " and the plan takes " +
           std::to_string(operands.size()) + ": " + names);
  }
  for (size_t o = 0; o < operands.size(); ++o) buffers.set(operands[o].slot, pointers[o]);
  return buffers;
}

void check_options(const fftune_options& options, Precision precision) {
  if (std::ranges::any_of(options.reserved, [](int32_t word) { return word != 0; })) {
    refuse("fftune_options.reserved is not zero; zero the struct before filling it");
  }
  if (options.on_demand < FFTUNE_ON_DEMAND_NEVER || options.on_demand > FFTUNE_ON_DEMAND_OWN_BATCH) {
    refuse("fftune_options.on_demand is " + std::to_string(options.on_demand) + "; it must be from -1 to 3");
  }
  if (!std::isfinite(precision == Precision::f32 ? static_cast<float>(options.scale) : options.scale)) {
    refuse("fftune_options.scale is not a finite " + to_string(precision) + " number");
  }
}

void check_entry_point(const Workload& workload, bool as_filter) {
  if (workload.code) refuse("the plan has hooks; run it with fftune_execute_with");
  if (workload.is_filter() == as_filter) return;
  refuse("the plan is for " + to_string(workload) +
         (as_filter ? ", which is no filter; run it with fftune_execute"
                    : ", which needs factors; run it with fftune_execute_filter"));
}

void check_buffers(const Workload& workload, std::span<const Operand> operands, const Buffers& buffers,
                   size_t workspace_given, size_t workspace_needed) {
  using std::to_string;
  const size_t room = std::min(buffers.workspace ? workspace_given : 0, workspace_needed);
  for (const Operand& operand : operands) {
    const auto name = [&] { return std::string(operand.name); };
    const void* const data = buffers[operand.slot];
    const int scalar = scalar_bytes(operand.precision);
    if (!data) refuse(name() + " is null");
    if (operand.on_host) continue;
    if (reinterpret_cast<uintptr_t>(data) % scalar != 0)
      refuse(name() + " is not aligned to " + to_string(scalar) + " bytes");
    if (data != buffers[operand.array])
      refuse("the plan is in place, so the input and " + name() + " must be the same pointer");
    for (const Operand& other : operands) {
      if (other.slot >= operand.slot || other.array == operand.array || other.on_host ||
          !overlap(data, operand.bytes, buffers[other.slot], other.bytes))
        continue;
      if (workload.code &&
          (may_overlap(workload, operand, other, buffers) || may_overlap(workload, other, operand, buffers)))
        continue;
      refuse(std::string(other.name) + " and the " + to_string(operand.bytes) + " bytes of " + name() +
             " overlap; separate them" + way_round_overlap(workload, operand));
    }
    if (room > 0 && overlap(buffers.workspace, room, data, operand.bytes))
      refuse("the workspace overlaps " + name());
  }
  if (room < workspace_needed)
    refuse("the workspace has " + to_string(room) + " bytes and the plan needs " +
           to_string(workspace_needed));
}

}  // namespace fftune
