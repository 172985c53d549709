#include "runtime/model/program.hpp"

#include <bit>
#include <cstring>
#include <limits>

#include "runtime/support/failure.hpp"

namespace fftune {
namespace {

static_assert(std::endian::native == std::endian::little);

uintptr_t address(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

int64_t saturating_product(int64_t a, int64_t b) {
  constexpr int64_t kCeiling = std::numeric_limits<int64_t>::max() / 2;
  return b != 0 && a > kCeiling / b ? kCeiling : a * b;
}

}  // namespace

int64_t Grid::blocks(int64_t batch) const {
  return saturating_product(ceil_div(saturating_product(lines_per_item, batch), lines_per_group),
                            blocks_per_group);
}

size_t Program::workspace_bytes(int64_t batch) const {
  if (workspace_per_item == 0) return 0;
  int64_t items = 0;
  for (const Variant& variant : variants) {
    for (const Step& step : variant.steps) items = std::max(items, step.chunks.in_flight(batch));
  }
  return saturating_product(workspace_per_item, items) + kWorkspaceAlignment;
}

size_t variant_for(const Program& program, const Buffers& buffers) {
  for (size_t i = 0; i < program.variants.size(); ++i) {
    const std::vector<int>& alignments = program.variants[i].alignments;
    uintptr_t excess = 0;
    for (size_t o = 0; o < alignments.size(); ++o) excess |= address(buffers[o]) & (alignments[o] - 1);
    if (excess == 0) return i;
  }
  refuse("the plan has no kernels for pointers of this alignment; align them to 16 bytes");
}

char* align_workspace(void* workspace) {
  return static_cast<char*>(workspace) + -address(workspace) % kWorkspaceAlignment;
}

ArgumentWords bind_arguments(const Step& step, const Workload& workload, double scale, const Buffers& buffers,
                             const void* constants, int64_t round) {
  const auto word = [&](const Argument& argument) -> uint64_t {
    switch (argument.role) {
      case Role::input:
        return address(buffers.in);
      case Role::output:
        return address(buffers.out);
      case Role::workspace:
        return address(align_workspace(buffers.workspace)) +
               saturating_product(argument.value, workload.batch);
      case Role::constants:
        return address(constants);
      case Role::batch:
        return workload.batch;
      case Role::scale:
        return workload.precision == Precision::f32 ? std::bit_cast<uint32_t>(static_cast<float>(scale))
                                                    : std::bit_cast<uint64_t>(scale);
      case Role::factors:
        return address(buffers[kFactors]);
      case Role::round:
        return round;
      case Role::operand:
        return address(buffers[kFirstDeclared + argument.value]);
      case Role::scalar: {
        const size_t size = scalar_bytes(workload.code->operands[argument.value / 2].precision);
        const auto* parts = static_cast<const char*>(buffers[kFirstDeclared + argument.value / 2]);
        uint64_t bits = 0;
        std::memcpy(&bits, parts + argument.value % 2 * size, size);
        return bits;
      }
      case Role::literal:
        break;
    }
    return argument.value;
  };
  ArgumentWords words{};
  for (size_t i = 0; i < step.arguments.size(); ++i) words[i] = word(step.arguments[i]);
  return words;
}

}  // namespace fftune
