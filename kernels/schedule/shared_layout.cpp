#include "kernels/schedule/shared_layout.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

namespace fftune {
namespace {

constexpr int kWavefrontBytes = 128;
constexpr int kSectorsPerWavefront = 4;
constexpr int kSimulatedLanes = 96;
// Memory is traded against conflicts as size to this power: a tenth more is worth 3% fewer wavefronts.
constexpr double kSizeExponent = 0.3;

double conflicts_of(const Stage& stage, const std::vector<int>& strides, int banks) {
  std::array<int, kSimulatedLanes> addresses{};
  int lanes = 1;
  for (const Range& range : stage.lanes) {
    const int inner = lanes;
    lanes = std::min(lanes * range.count, kSimulatedLanes);
    for (int lane = inner; lane < lanes; ++lane)
      addresses[lane] = addresses[lane - inner] + strides[range.digit];
  }
  int wavefronts = 0;
  for (int first = 0; first < lanes; first += banks) {
    std::array<uint8_t, kWarp> hits{};
    uint8_t worst = 0;
    for (int lane = first; lane < std::min(first + banks, lanes); ++lane) {
      worst = std::max(worst, ++hits[addresses[lane] & (banks - 1)]);
    }
    wavefronts += worst;
  }
  // Another block's memory is reached in sectors, whatever their banks.
  if (stage.blocks > 1) {
    const auto sectors = std::span(addresses).first(lanes);
    for (int& address : sectors) address /= banks / kSectorsPerWavefront;
    const auto touched = std::ranges::unique(sectors).begin() - sectors.begin();
    return std::max<double>(wavefronts, static_cast<double>(touched) / kSectorsPerWavefront) /
           static_cast<double>(ceil_div(lanes, banks));
  }
  return wavefronts / static_cast<double>(ceil_div(lanes, banks));
}

class Search {
 public:
  Search(const Tiling& tiling, int64_t Digit::* major, int banks, int64_t max_cells)
      : tiling_(tiling), order_(tiling.digits.size()), banks_(banks), max_cells_(max_cells) {
    std::iota(order_.begin(), order_.end(), 0);
    std::erase_if(order_, [&](int digit) { return tiling.digits[digit].prime >= 0; });
    std::ranges::stable_sort(order_, {}, [&](int digit) { return tiling.digits[digit].*major; });
    std::vector<int> pads(order_.size());
    try_pads(pads);
    for (bool improved = true; improved && score_ > 1;) {
      improved = false;
      for (size_t position = 1; position < pads.size(); ++position) {
        std::vector<int> trial = pads;
        for (trial[position] = 0; trial[position] < banks; ++trial[position]) {
          if (!try_pads(trial)) continue;
          pads = trial;
          improved = true;
        }
      }
    }
  }

  double score() const { return score_; }
  const SharedLayout& layout() const { return best_; }

 private:
  bool try_pads(const std::vector<int>& pads) {
    SharedLayout layout{.strides = std::vector<int>(tiling_.digits.size()), .cells = 1};
    for (size_t position = 0; position < order_.size(); ++position) {
      const int stride = layout.strides[order_[position]] = static_cast<int>(layout.cells) + pads[position];
      layout.cells = int64_t{stride} * tiling_.digits[order_[position]].room;
    }
    if (layout.cells > std::max(max_cells_, tiling_.cells())) return false;
    double total = 0;
    double least = 0;
    for (const Stage& stage : tiling_.stages) {
      const bool inner = &stage != &tiling_.stages.front() && &stage != &tiling_.stages.back();
      const int weight = stage.blocks > 1 ? kRemoteWavefronts : inner ? 2 : 1;
      least += weight;
      total += weight * layout.conflicts.emplace_back(conflicts_of(stage, layout.strides, banks_));
    }
    const double growth = static_cast<double>(layout.cells) / static_cast<double>(tiling_.cells());
    const double score = total / least * std::pow(growth, kSizeExponent);
    if (score >= score_) return false;
    score_ = score;
    best_ = std::move(layout);
    return true;
  }

  const Tiling& tiling_;
  std::vector<int> order_;  // of digits, fastest first
  int banks_;
  int64_t max_cells_;
  double score_ = INFINITY;
  SharedLayout best_;
};

int task_of(const Stage& stage, const std::vector<int>& digits) {
  int task = 0;
  int inner = 1;
  for (const Range& lane : stage.lanes)
    task += digits[lane.digit] % lane.count * std::exchange(inner, inner * lane.count);
  return task;
}

}  // namespace

SharedLayout lay_out(Tiling& tiling, int cell_bytes, int64_t max_cells) {
  if (tiling.stages.size() == 1) return {.conflicts = {1}};
  SharedLayout best;
  double best_score = INFINITY;
  Tiling trial = tiling;
  for (const auto lane_order : {&Digit::source_stride, &Digit::sink_stride}) {
    for (size_t s = 1; s + 1 < trial.stages.size(); ++s) trial.order_lanes(trial.stages[s], lane_order);
    for (const auto major : {&Digit::source_stride, &Digit::sink_stride}) {
      const Search search(trial, major, kWavefrontBytes / cell_bytes, max_cells);
      if (search.score() >= best_score) continue;
      best_score = search.score();
      best = search.layout();
      tiling = trial;
    }
    if (trial.stages.size() == 2) break;
  }
  return best;
}

bool exchange_stays_in_warp(const Tiling& tiling, const Schedule& schedule, size_t first) {
  const Stage& writer = tiling.stages[first];
  const Stage& reader = tiling.stages[first + 1];
  if (writer.prime >= 0 || reader.prime >= 0) return false;
  const Deal writers(writer, schedule);
  const Deal readers(reader, schedule);
  std::vector<int> digits(tiling.digits.size());
  for (int64_t cell = 0; cell < tiling.cells(); ++cell) {
    if (writers.warp_of(task_of(writer, digits)) != readers.warp_of(task_of(reader, digits))) return false;
    for (size_t d = 0; d < digits.size() && ++digits[d] == tiling.digits[d].room; ++d) digits[d] = 0;
  }
  return true;
}

}  // namespace fftune
