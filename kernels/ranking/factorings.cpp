#include "kernels/ranking/factorings.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/factors.hpp"

namespace fftune {
namespace {

constexpr int kMaxHeld = 32;  // complex values; a lone prime may exceed it
constexpr size_t kMaxStages = 6;
constexpr size_t kUsualStages = 4;
constexpr size_t kKeptPerStageCount = 160;

class Enumeration {
 public:
  Enumeration(const Pass& pass, size_t stages) : pass_(pass), current_(stages) {
    for (const Axis& axis : pass.axes) {
      left_.push_back(axis.length);
      divisors_.push_back(divisors(axis.length));
    }
    choose(0, 0, 1, 0);
  }

  std::vector<Factoring> best() {
    std::ranges::sort(found_);
    found_.resize(std::min(found_.size(), kKeptPerStageCount));
    std::vector<Factoring> kept;
    kept.reserve(found_.size());
    for (auto& [imbalance, factoring] : found_) kept.push_back(std::move(factoring));
    return kept;
  }

 private:
  // `imbalance` sums the squared logarithms of the values held, and is least when stages are equal.
  void choose(size_t stage, size_t axis, int held, double imbalance) {
    const int values_per_cell = stage == 0 && pass_.halves() ? 2 : 1;
    const bool last = stage + 1 == current_.size();
    if (axis == left_.size()) {
      if (held == 1) return;
      imbalance += std::pow(std::log2(static_cast<double>(held) / values_per_cell), 2);
      if (last) {
        found_.emplace_back(imbalance, current_);
      } else {
        choose(stage + 1, 0, 1, imbalance);
      }
      return;
    }
    for (const int radix : divisors_[axis]) {
      if (left_[axis] % radix != 0 || (last && radix != left_[axis])) continue;
      const bool lone_prime = held == 1 && largest_prime_factor(radix) == radix;
      if (radix > 1 && held * radix > kMaxHeld * values_per_cell && !lone_prime) continue;
      if (radix > 1) current_[stage].push_back({pass_.axes[axis].name, radix});
      left_[axis] /= radix;
      choose(stage, axis + 1, held * radix, imbalance);
      left_[axis] *= radix;
      if (radix > 1) current_[stage].pop_back();
    }
  }

  const Pass& pass_;
  std::vector<int> left_;
  std::vector<std::vector<int>> divisors_;
  Factoring current_;
  std::vector<std::pair<double, Factoring>> found_;
};

}  // namespace

std::vector<Factoring> factorings(const Pass& pass) {
  if (std::ranges::all_of(pass.axes, [](const Axis& axis) { return axis.length == 1; })) {
    return {Factoring(1), Factoring(2)};  // a plain copy, or one through shared memory
  }
  std::vector<Factoring> all;
  size_t most = kMaxStages;
  for (size_t stages = 1; stages <= most; ++stages) {
    const std::vector<Factoring> found = Enumeration(pass, stages).best();
    if (all.empty() && !found.empty()) most = std::max(std::min(stages + 2, kUsualStages), stages + 1);
    all.insert(all.end(), found.begin(), found.end());
  }
  return all;
}

}  // namespace fftune
