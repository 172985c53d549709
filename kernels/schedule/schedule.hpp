// A schedule is how a pass is run: the knobs that the tuner turns.
#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

namespace fftune {

// The largest prime that a thread transforms in its registers.
constexpr int kLargestButterfly = 47;
// The same where few of its outputs are wanted.
constexpr int kLargestPrunedButterfly = 61;
// The complex values in a thread's registers. A lone prime may exceed it.
constexpr int kMaxHeld = 32;

// One factor of an axis's length.
struct Radix {
  char axis = 'x';
  int length = 1;
  // For a prime that has its stage to itself: the radices of the convolution by which Rader's algorithm
  // transforms it. Their product is length - 1, or at least 2 * length - 3.
  std::vector<int> convolution;

  auto operator<=>(const Radix&) const = default;
};

// The factors that each stage transforms in registers. A stage without any only moves data.
using Factoring = std::vector<std::vector<Radix>>;

enum class LoadHint : int { cached, streaming, prefetching, wide };
enum class StoreHint : int { cached, streaming };
// When the next kernel may start to launch. It still waits for this one's results.
enum class Trigger : int { end, start, last_stage };

constexpr int kMaxKnob = 1 << 16;  // of any number in a schedule

struct Schedule {
  Factoring stages;       // none: the pass is left out
  std::vector<int> tile;  // iterations of each loop that a block takes
  int threads = 0;
  int blocks = 1;  // that must fit on an SM, which caps the registers
  LoadHint load = LoadHint::cached;
  StoreHint store = StoreHint::cached;
  bool bulk = false;     // the sink's side of the tile moves through shared memory by bulk copy
  bool early = false;    // twiddles are fetched into registers before the wait for the predecessor
  bool primed = false;   // addresses in global memory are computed before that wait
  bool preload = false;  // what a middle reads is fetched before the first stage, and `after`'s with the last
  int ahead = 0;         // if not 0, a block prefetches into L2 the tile of the block this many after it
  bool reverse = false;  // blocks run last to first, so that neighbouring passes meet in L2
  bool packed = false;   // butterflies use instructions on pairs of f32

  // These change the launch but not the kernel.
  Trigger trigger = Trigger::last_stage;
  int carveout = -1;
  // If not 0 in a recipe's first schedule, one kernel holds all passes. It is launched once for each chunk of
  // this many batch items, and runs each pass a chunk behind the one before.
  int chunk = 0;
  bool overlap = false;  // beside `chunk`: the first pass does not wait for the launch before

  auto operator<=>(const Schedule&) const = default;
};

// `schedule` with every knob that `changed` has turned away from `base`.
Schedule with_changes(Schedule schedule, const Schedule& base, const Schedule& changed);

std::string to_string(const std::vector<Radix>& stage);
// As in "y4z8,z16 tile=1x16 threads=256 blocks=4 load=streaming early". Defaults are left out.
// A convolution follows its prime, as in "z127:14:9".
std::string to_string(const Schedule& schedule);
Schedule parse_schedule(std::string_view text);

}  // namespace fftune
