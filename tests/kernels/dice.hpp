// Seeded random workloads, each under a random recipe of a family taken in turn.
#pragma once

#include <gtest/gtest.h>

#include <random>

#include "kernels/runner.hpp"
#include "kernels/schedule/tiling.hpp"
#include "runtime/support/factors.hpp"
#include "support/random_hooks.hpp"

namespace fftune {

enum class Sort : int { transform, chunked, filter, layout, large_prime, long_axis, cluster };

constexpr std::array kSorts{Sort::transform,   Sort::chunked,   Sort::filter, Sort::layout,
                            Sort::large_prime, Sort::long_axis, Sort::cluster};

// What the workloads have beside their sort. With `windows`, they keep modes, pad with zeros or are adjoints.
struct Extras {
  bool windows = false, walls = false, hooks = false, fields = false;
};

// With --gtest_shuffle, each repeat has other seeds.
inline int first_seed() {
  return GTEST_FLAG_GET(shuffle) ? 20 * testing::UnitTest::GetInstance()->random_seed() : 0;
}

struct Case {
  Workload workload;
  Recipe recipe;
};

class Dice {
 public:
  Dice(Sort sort, int seed, Extras extras = {})
      : sort_(sort), seed_(seed), extras_(extras), bits_(seed + 1000 * static_cast<int>(sort)) {}

  Case roll(const DeviceLimits& limits) {
    constexpr int kTriesForEachFamily = 200;
    for (int tries = 0;; ++tries) {
      const Workload workload = any_workload();
      auto found = decompositions(families()[(seed_ + tries / kTriesForEachFamily) % families().size()],
                                  workload, limits);
      std::erase_if(found, [&](const Decomposition& one) {
        return (one.widest().cluster > 1) != (sort_ == Sort::cluster);
      });
      if (found.empty()) continue;
      const Decomposition decomposition =
          sort_ == Sort::long_axis && below(2) == 0 ? found.back() : pick(found);
      const bool chunked = sort_ == Sort::chunked || (sort_ != Sort::transform && below(4) == 0);
      if (chunked && !decomposition.can_be_chunked) continue;
      const int threads = chunked ? 32 << below(3) : 0;
      Recipe recipe{decomposition.name()};
      for (const Pass& pass : decomposition.passes) {
        const auto ranked = ranked_candidates(pass, workload.batch, limits, 16, threads);
        if (ranked.empty()) break;
        const bool may_prefetch = !chunked || recipe.schedules.empty();
        Schedule& schedule = recipe.schedules.emplace_back(pick(ranked).schedule);
        for (int steps = below(5); steps > 0; --steps) {
          const Schedule next = pick(kernel_neighbours(pass, workload.batch, schedule, limits));
          if (!chunked || next.threads == threads) schedule = next;
        }
        // No grid this small is offered hints, prefetching or chunks.
        schedule.load = static_cast<LoadHint>(below(4));
        schedule.store = static_cast<StoreHint>(below(2));
        schedule.reverse = pass.cluster == 1 && (seed_ + recipe.schedules.size()) % 3 == 0;
        if (may_prefetch && limits.has_bulk_prefetch() && can_prefetch(pass, schedule.tile))
          schedule.ahead = below(3);
      }
      if (recipe.schedules.size() < decomposition.passes.size()) continue;
      if (chunked) recipe.schedules[0].chunk = 1 + below(3);
      recipe.schedules[0].overlap = chunked && below(2) == 0;
      return {workload, recipe};
    }
  }

 private:
  int below(size_t bound) { return static_cast<int>(bits_() % bound); }

  template <class T>
  T pick(const std::vector<T>& values) {
    return values.at(below(values.size()));
  }

  int64_t any_length() {
    const int sort = below(8);
    if (sort < 2) return 1 + below(3);
    const int64_t length = sort < 5 ? 4 * (1 + below(12)) : 1 + below(sort == 7 ? 2048 : 50);
    return largest_prime_factor(length) > kLargestButterfly && below(3) > 0 ? any_length() : length;
  }

  int64_t with_large_prime() {
    int64_t prime = kLargestButterfly + 1 + below(below(3) == 0 ? kLargestPrime - kLargestButterfly : 80);
    while (largest_prime_factor(prime) != prime) ++prime;
    return prime * pick(std::vector{1, 1, 2, 3, 4, 53});
  }

  Workload any_workload() {
    while (true) {
      Workload workload{pick(std::vector{Kind::r2c, Kind::c2r, Kind::r2c, Kind::c2r, Kind::c2c, Kind::ic2c}),
                        pick(std::vector{Precision::f32, Precision::f64}),
                        any_length(),
                        any_length(),
                        any_length(),
                        sort_ == Sort::chunked ? 1 + below(9) : pick(std::vector{1, 1, 2, 5}),
                        below(4) == 0};
      int64_t& axis = *pick(std::vector{&workload.nz, &workload.ny, &workload.nx});
      if (sort_ == Sort::large_prime) axis = with_large_prime();
      if (sort_ == Sort::long_axis) axis = 1025 + below(16384 - 1024);
      if (workload.points() * workload.batch > 60'000) continue;
      const int extra = sort_ >= Sort::large_prime ? below(4) : -1;
      if (extras_.walls) {
        workload = random_walls(workload, bits_, {2, 3});
      } else if (sort_ == Sort::filter || extra == 0 || extras_.fields) {
        workload = random_filter(workload, bits_);
      }
      if (extras_.windows) workload = random_window(workload, bits_);
      const bool strided = sort_ == Sort::layout || extra == 1;
      if (strided && !workload.windowed() && !workload.is_filter()) workload = random_layout(workload, bits_);
      if (extras_.hooks) workload = random_hooks(workload, extras_.fields, bits_);
      return workload;
    }
  }

  Sort sort_;
  int seed_;
  Extras extras_;
  std::mt19937_64 bits_;
};

}  // namespace fftune
