#include "kernels/families/hook_site.hpp"

namespace fftune {

HookSite::HookSite(const Workload& workload, Moment moment) : workload(workload), moment(moment) {
  for (const Operand& operand : workload.operands()) {
    if (operand.slot < kFirstDeclared) continue;
    const Declared& declared = workload.code->operands[operand.slot - kFirstDeclared];
    if (!declared.is_named_by(moment)) continue;
    operands.push_back(operand);
    if (operand.strides[1] == 0 && operand.strides[2] == 0 && operand.strides[3] == 0) continue;
    const int size = operand.element_bytes() * std::max(declared.components, 1);
    registers += (size + 3) / 4;
    if (is_dense(operand)) bytes += size / static_cast<double>(operand.shared() ? workload.batch : 1);
  }
}

bool HookSite::is_dense(const Operand& operand) const {
  const Extents5 extents = workload.extents_at(moment);
  const Extents5 dense = dense_strides(extents);
  for (size_t a = 2; a < extents.size(); ++a) {
    if (extents[a] > 1 && operand.strides[a - 1] != dense[a]) return false;
  }
  return !operand.on_host;
}

bool HookSite::is_read_once(const Operand& operand) const {
  return is_dense(operand) && (!operand.shared() || workload.batch == 1) &&
         (operand.field_stride != 0 || operand.fields == 1);
}

}  // namespace fftune
