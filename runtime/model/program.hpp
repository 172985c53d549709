// A plan as data: the kernels to launch, and how. Nothing here knows an FFT algorithm.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runtime/model/workload.hpp"

namespace fftune {

// Immutable bytes, shared between the programs that use them.
using Blob = std::shared_ptr<const std::string>;

inline Blob make_blob(std::string bytes) { return std::make_shared<const std::string>(std::move(bytes)); }

constexpr size_t kWorkspaceAlignment = 256;
constexpr size_t kMaxArguments = 16 + 2 * kMaxDeclared;

constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t round_up(int64_t a, int64_t multiple) { return ceil_div(a, multiple) * multiple; }

// The numbers are part of the table format.
enum class Role : int {
  input = 0,
  output = 1,
  workspace = 2,  // advanced by `value` bytes per batch item
  constants = 3,  // the step's constant table
  batch = 4,      // 64-bit integer
  scale = 5,      // scalar of the workload's precision
  literal = 6,    // `value`, as an integer of 32 or 64 bits
  factors = 7,    // of a product
  round = 8,      // the number of this launch of a chunked step, from 0
  operand = 9,    // the array that the hooks declare as number `value`
  scalar = 10,    // of their operand `value / 2` on the host: the real part or, if that is odd, the imaginary
};

constexpr Role kLastRole = Role::scalar;

struct Argument {
  Role role = Role::input;
  int64_t value = 0;

  bool operator==(const Argument&) const = default;
};

// A one-dimensional grid: each batch item brings some lines, which blocks take in groups.
struct Grid {
  int64_t lines_per_item = 1;
  int64_t lines_per_group = 1;
  int64_t blocks_per_group = 1;

  // Saturates rather than overflows.
  int64_t blocks(int64_t batch) const;
};

// A chunked step is launched again and again, each time with the blocks for `items` batch items. It carries
// each chunk through `depth` launches, so the workspace holds only that many chunks.
struct Chunks {
  int64_t items = 0;  // 0: one launch takes the whole batch
  int64_t depth = 1;
  // A launch may begin a chunk while the one before still runs. So there is room for one more, and the first
  // launch must not start early.
  bool overlap = false;

  int64_t room() const { return depth + (overlap ? 1 : 0); }
  int64_t rounds(int64_t batch) const { return items == 0 ? 1 : ceil_div(batch, items) + depth - 1; }
  int64_t launched(int64_t batch) const { return items == 0 ? batch : std::min(batch, items); }
  int64_t in_flight(int64_t batch) const { return items == 0 ? batch : std::min(batch, items * room()); }
};

struct Step {
  Blob code;  // compiled for the device that runs it
  std::string entry;
  Blob constants;
  Grid grid;
  int threads = 0;
  int shared_bytes = 0;
  int carveout = -1;       // percent of the SM's shared memory to prefer over L1; -1 lets the driver choose
  bool dependent = false;  // may start before its predecessor ends, and waits for it itself
  std::vector<Argument> arguments;
  Chunks chunks;
  int cluster = 1;  // blocks in a row that run together, and reach each other's shared memory

  // Of one launch.
  int64_t blocks(int64_t batch) const { return grid.blocks(chunks.launched(batch)); }
};

// The steps that serve pointers of at least these alignments.
struct Variant {
  std::vector<int> alignments;  // by slot
  std::vector<Step> steps;
};

struct Program {
  std::vector<Variant> variants;  // fastest first
  int64_t workspace_per_item = 0;

  // Includes the slack that lets a workspace have any alignment.
  size_t workspace_bytes(int64_t batch) const;
};

// The pointers of one call.
struct Buffers {
  const void* in = nullptr;
  void* out = nullptr;
  void* workspace = nullptr;
  std::array<const void*, kMaxOperands - kFactors> further{};  // the slots after the output

  void* operator[](size_t slot) const {
    return slot == kOutput ? out : const_cast<void*>(slot == kInput ? in : further[slot - kFactors]);
  }
  void set(size_t slot, void* data) {
    slot == kOutput ? out = data : (slot == kInput ? in : further[slot - kFactors]) = data;
  }
};

// The first variant that serves these pointers.
size_t variant_for(const Program& program, const Buffers& buffers);

char* align_workspace(void* workspace);

// One 64-bit word per argument. Narrower parameters read the low bytes.
using ArgumentWords = std::array<uint64_t, kMaxArguments>;
ArgumentWords bind_arguments(const Step& step, const Workload& workload, double scale, const Buffers& buffers,
                             const void* constants, int64_t round = 0);

}  // namespace fftune
