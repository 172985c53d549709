#include "kernels/ranking/factorings.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/support/factors.hpp"

namespace fftune {
namespace {

constexpr int kShortestRun = 16;
constexpr size_t kMaxStages = 6;
constexpr size_t kUsualStages = 4;
constexpr size_t kKeptPerStageCount = 160;
constexpr double kWorthOfPruning = 16;  // in imbalance, of sparing one exchange all of its values

// What butterflies can transform of a length.
int small_part(const Pass& pass, const Axis& axis) {
  const bool few = 4 * pass.live(axis, 1).slots(axis.length) <= axis.length;
  int length = axis.length;
  for (const int64_t prime : prime_factors(length)) {
    if (prime > (few ? kLargestPrunedButterfly : kLargestButterfly)) length /= static_cast<int>(prime);
  }
  return length;
}

// Of the small parts of the axes.
class Enumeration {
 public:
  Enumeration(Pass given, size_t stages, int64_t room = INT64_MAX)
      : pass_(std::move(given)), room_(room), current_(stages) {
    for (const Axis& axis : pass_.axes) {
      left_.push_back(small_part(pass_, axis) / (left_.empty() ? pass_.cluster : 1));
      divisors_.push_back(divisors(left_.back()));
    }
    choose(0, 0, 1, 0, 1);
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
  // A cluster's tile is so large that the best balanced factorings would all be of the same poor kind. So a
  // stage has few radices, a real one halves a large radix, and a warp's accesses to memory are long runs.
  bool suits_a_cluster(size_t stage, int held) const {
    const std::vector<Radix>& radices = current_[stage];
    const bool last = stage + 1 == current_.size();
    if (radices.size() > (last || (stage == 0 && pass_.halves()) ? 1 : 2) ||
        (last && (stage == 0 || held > kMaxHeld)))
      return false;
    const Axis& row = pass_.axes.back();
    const bool cuts_rows = !radices.empty() && radices.back().axis == row.name;
    if ((last || stage == 0) && cuts_rows && row.length / radices.back().length < kShortestRun) return false;
    // The later stages must have room for what is left.
    return std::accumulate(left_.begin(), left_.end(), last ? 1.0 : pass_.cluster, std::multiplies{}) <=
           std::pow(kMaxHeld, current_.size() - 1 - stage);
  }

  // `imbalance` sums the squared logarithms of the values held, and is least when stages are equal.
  // `live` is the share of the tile that the radices so far have left.
  void choose(size_t stage, size_t axis, int held, double imbalance, double live) {
    const int values_per_cell = stage == 0 && pass_.halves() ? 2 : 1;
    const bool last = stage + 1 == current_.size();
    if (axis == left_.size()) {
      if (last) held *= pass_.cluster;
      if (last && pass_.fields() > 1 && held * pass_.fields() > kMaxHeld * values_per_cell) return;
      if (held == 1 || (pass_.cluster > 1 && !suits_a_cluster(stage, held))) return;
      imbalance +=
          std::pow(std::log2(static_cast<double>(held) * (last ? pass_.fields() : 1) / values_per_cell), 2);
      if (!last && prunes_) {
        if (stage == 0 && live * cells_ > static_cast<double>(room_)) return;
        imbalance += kWorthOfPruning * live;
      }
      if (!last) return choose(stage + 1, 0, 1, imbalance, live);
      Factoring& found = found_.emplace_back(imbalance, current_).second;
      if (pass_.cluster > 1) found.back().push_back({pass_.axes[0].name, pass_.cluster});
      return;
    }
    for (const int radix : divisors_[axis]) {
      if (left_[axis] % radix != 0 || (last && radix != left_[axis])) continue;
      const bool lone_prime = held == 1 && largest_prime_factor(radix) == radix;
      if (radix > 1 && held * radix > kMaxHeld * values_per_cell && !lone_prime) continue;
      if (radix > 1) current_[stage].push_back({pass_.axes[axis].name, radix});
      const int weight = divisors_[axis].back() / left_[axis];
      const auto outputs = static_cast<double>(pass_.live(pass_.axes[axis], weight).slots(radix));
      left_[axis] /= radix;
      choose(stage, axis + 1, held * radix, imbalance, live * outputs / radix);
      left_[axis] *= radix;
      if (radix > 1) current_[stage].pop_back();
    }
  }

  Pass pass_;
  int64_t room_;
  bool prunes_ = pass_.prunes();
  double cells_ = static_cast<double>(pass_.least_cells()) / pass_.least_live_share();
  std::vector<int> left_;
  std::vector<std::vector<int>> divisors_;
  Factoring current_;
  std::vector<std::pair<double, Factoring>> found_;
};

std::vector<Factoring> butterfly_factorings(const Pass& pass, int64_t room) {
  if (std::ranges::all_of(pass.axes, [&](const Axis& axis) { return small_part(pass, axis) == 1; })) {
    return {Factoring(1), Factoring(2)};  // a plain copy, or one through shared memory
  }
  std::vector<Factoring> all;
  size_t most = kMaxStages;
  for (size_t stages = 1; stages <= most; ++stages) {
    const std::vector<Factoring> found = Enumeration(pass, stages, room).best();
    if (all.empty() && !found.empty()) most = std::max(std::min(stages + 2, kUsualStages), stages + 1);
    all.insert(all.end(), found.begin(), found.end());
  }
  if (all.empty() && pass.fields() > 1 && pass.cluster == 1) {  // no radix leaves room for the fields
    Pass lone = pass;
    lone.turn->fields = {};
    all = butterfly_factorings(lone, room / pass.fields());
    for (Factoring& stages : all) stages.emplace_back();
  }
  return all;
}

// The most even way to split a length into this many radices, largest first; or none.
std::vector<int> even_radices(int length, size_t count) {
  const std::vector<Factoring> found = Enumeration({.axes = {{'x', length}}}, count).best();
  std::vector<int> radices;
  if (found.empty() || largest_prime_factor(length) > kLargestButterfly) return radices;
  for (const auto& stage : found.front()) radices.push_back(stage.front().length);
  std::ranges::sort(radices, std::greater{});
  return radices;
}

// Without zeros where the length allows, and with them unless its primes are tiny.
std::vector<std::vector<int>> convolutions(int prime) {
  constexpr int kTinyPrime = 13;
  constexpr int kLongConvolution = 256;
  std::vector<std::vector<int>> found;
  const auto offer = [&](int length) {
    const std::vector<int> two = even_radices(length, 2);
    if (!two.empty()) found.insert(found.end(), {two, {two[1], two[0]}});
    const std::vector<int> three = even_radices(length, 3);
    if (!three.empty() && (two.empty() || length > kLongConvolution)) found.push_back(three);
  };
  offer(prime - 1);
  int longer = 2 * prime - 3;
  while (largest_prime_factor(longer) > 7 || even_radices(longer, 3).empty()) ++longer;
  if (found.empty() || largest_prime_factor(prime - 1) > kTinyPrime) offer(longer);
  return found;
}

// A convolution scatters its accesses along its axis, so a copy stands between it and a contiguous one.
Factoring with_primes(const Pass& pass, Factoring stages, const std::vector<Radix>& primes) {
  const auto contiguous = [&](const Radix& prime, int64_t Axis::* stride) {
    return std::ranges::find(pass.axes, prime.axis, &Axis::name)[0].*stride == 1;
  };
  const bool only_primes = stages.front().empty();
  if (only_primes && !pass.source.real && !contiguous(primes.front(), &Axis::source_stride)) stages.clear();
  auto at = stages.begin() + (stages.empty() ? 0 : 1);
  for (const Radix& prime : primes) at = stages.insert(at, {prime}) + 1;
  if (at == stages.end() && (pass.turn || pass.halves() || contiguous(primes.back(), &Axis::sink_stride)))
    stages.emplace_back();
  return stages;
}

}  // namespace

std::vector<Factoring> factorings(const Pass& pass, int64_t room) {
  constexpr size_t kKeptBesidePrimes = 12;
  std::vector<Factoring> small = butterfly_factorings(pass, room);
  std::vector<Radix> primes;
  std::vector<std::vector<std::vector<int>>> choices;
  for (const Axis& axis : pass.axes) {
    for (const int64_t prime : prime_factors(axis.length / small_part(pass, axis))) {
      primes.push_back({axis.name, static_cast<int>(prime)});
      choices.push_back(convolutions(static_cast<int>(prime)));
    }
  }
  if (primes.empty() || small.empty()) return small;
  small.resize(std::min(small.size(), small.front().front().empty() ? 1 : kKeptBesidePrimes));
  std::vector<Factoring> all;
  for (size_t choice = 0; choice < std::ranges::max(
                                       choices, {}, [](const auto& some) { return some.size(); })
                                       .size();
       ++choice) {
    for (size_t p = 0; p < primes.size(); ++p) primes[p].convolution = choices[p][choice % choices[p].size()];
    for (const Factoring& stages : small) all.push_back(with_primes(pass, stages, primes));
  }
  return all;
}

}  // namespace fftune
