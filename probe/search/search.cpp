#include "probe/search/search.hpp"

#include <cmath>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "runtime/support/failure.hpp"

namespace fftune {
namespace {

constexpr size_t kOutsiderShare = 3;  // a sort that the model does not favour gets a third of the look
constexpr size_t kMaxSeeds = 4;
constexpr double kGain = 0.995;    // a change counts once it beats this share of the time before
constexpr double kInReach = 1.08;  // a plan slower than the best by more is not walked from

// One interrupted sample of the overhead can leave a time below zero.
template <class Key>
std::vector<Key> fastest_first(const std::map<Key, double>& times) {
  std::vector<Key> keys;
  for (const auto& [key, time] : times) {
    if (std::isfinite(time) && time > 0) keys.push_back(key);
  }
  std::ranges::stable_sort(keys, {}, [&](const Key& key) { return times.at(key); });
  return keys;
}

Recipe with_schedule(Recipe recipe, size_t pass, const Schedule& schedule) {
  recipe.schedules[pass] = schedule;
  return recipe;
}

// The times of one decomposition's passes. Each runs alone or, where they share a kernel, with the others as
// the model would have them.
struct PassTimes {
  const RankedDecomposition* ranked;
  size_t look;  // candidates per pass that have been timed, or are about to be
  std::vector<std::map<Schedule, double>> times;

  // Once each pass has a time.
  Recipe best_recipe() const {
    Recipe best{ranked->decomposition.name()};
    for (const auto& pass : times) best.schedules.push_back(fastest_first(pass).front());
    return best;
  }

  double best_time() const {
    std::vector<double> least;
    for (const auto& pass : times) {
      const std::vector<Schedule> fastest = fastest_first(pass);
      if (fastest.empty()) return INFINITY;
      least.push_back(pass.at(fastest.front()));
    }
    return ranked->chunked() ? std::ranges::min(least) : std::accumulate(least.begin(), least.end(), 0.0);
  }
};

class Search {
 public:
  Search(const SearchSpace& space, const Effort& effort, const Screen& screen)
      : space_(space), effort_(effort), screen_(screen) {
    std::set<decltype(space.ranking[0].sort())> sorts;
    for (const RankedDecomposition& ranked : space.ranking) {
      const bool favoured = studied_.size() < effort.decompositions;
      const bool new_sort = sorts.insert(ranked.sort()).second;
      if (!favoured && !new_sort) continue;
      // A cluster has one pass, so a full look at it costs little.
      const size_t look =
          favoured || ranked.clustered() ? effort.first_look : effort.first_look / kOutsiderShare;
      studied_.push_back({&ranked, look, decltype(PassTimes::times)(ranked.candidates.size())});
    }
  }

  void time_passes() {
    look();
    std::ranges::stable_sort(studied_, {}, &PassTimes::best_time);
    for (PassTimes& passes : kept()) passes.look = effort_.looks();
    look();
  }

  void combine() {
    std::vector<Recipe> recipes;
    for (const Recipe& seed : space_.seeds) {
      if (recipes.size() < kMaxSeeds && applies(seed)) recipes.push_back(seed);
    }
    for (const PassTimes& passes : studied_) {
      if (!std::isfinite(passes.best_time())) continue;
      const Recipe best = passes.best_recipe();
      recipes.push_back(best);
      for (size_t p = 0; p < passes.times.size() && &passes < std::to_address(kept().end()); ++p) {
        const std::vector<Schedule> ranked = fastest_first(passes.times[p]);
        for (size_t r = 1; r <= effort_.runners_up && r < ranked.size(); ++r)
          recipes.push_back(with_schedule(best, p, ranked[r]));
      }
    }
    time_plans(recipes);
  }

  void walk() {
    for (int step = 0; step < effort_.steps; ++step) {
      const std::vector<Recipe> from = leaders(step == 0 ? effort_.leaders : 1);
      if (from.empty()) return;
      walked_.insert(from.begin(), from.end());
      step_from(from);
    }
  }

  std::vector<Recipe> finalists() const {
    std::vector<Recipe> ranked = fastest_first(plans_);
    ranked.resize(std::min(ranked.size(), effort_.finalists));
    if (!ranked.empty()) return ranked;
    // The time ran out before any whole plan had its turn.
    const PassTimes& best = *std::ranges::min_element(studied_, {}, &PassTimes::best_time);
    return {std::isfinite(best.best_time()) ? best.best_recipe() : space_.ranking.front().favourite()};
  }

  // Piles up the hints that make the plan faster cold, and no slower otherwise.
  Recipe cooled(const Recipe& plan, const ColdScreen& cold) {
    if (!plans_.contains(plan)) return plan;
    std::vector<Recipe> twins{plan};
    for (size_t p = 0; p < plan.schedules.size(); ++p) {
      for (const Schedule& next :
           hint_neighbours(ranking_of(plan)->decomposition.passes[p], plan.schedules[p]))
        twins.push_back(with_schedule(plan, p, next));
    }
    const auto tied_by_cold_time = [&](std::vector<Recipe> recipes) {
      time_plans(recipes);
      std::erase_if(recipes,
                    [&](const Recipe& one) { return !(plans_.at(one) <= kTie * kTie * plans_.at(plan)); });
      std::map<Recipe, double> times;
      const std::vector<double> measured = cold(recipes);
      for (size_t r = 0; r < recipes.size(); ++r)
        times[recipes[r]] = measured[r] / (recipes[r] == plan ? kClearlyColder : 1);
      return fastest_first(times);
    };
    std::vector<Recipe> piles{plan};
    for (const Recipe& twin : tied_by_cold_time(twins)) {
      if (twin == plan) break;
      Recipe pile = piles.back();
      for (size_t p = 0; p < plan.schedules.size(); ++p)
        pile.schedules[p] = with_changes(twin.schedules[p], plan.schedules[p], pile.schedules[p]);
      if (pile != piles.back()) piles.push_back(pile);
    }
    if (piles.size() > 2)
      std::ranges::copy(tied_by_cold_time(piles) | std::views::take(1), std::back_inserter(piles));
    return piles.back();
  }

 private:
  std::span<PassTimes> kept() { return std::span(studied_).first(std::min(studied_.size(), effort_.kept)); }

  bool applies(const Recipe& recipe) const {
    try {
      draft_program(space_.workload, recipe, space_.limits, Alignments::natural);
      return ranking_of(recipe) != nullptr;
    } catch (const Failure&) {
      return false;
    }
  }

  const RankedDecomposition* ranking_of(const Recipe& recipe) const {
    const auto found = std::ranges::find(space_.ranking, recipe.decomposition,
                                         [](const RankedDecomposition& p) { return p.decomposition.name(); });
    return found == space_.ranking.end() ? nullptr : &*found;
  }

  // Best ranks first, across all decompositions, so that a budget cuts off the least promising.
  void look() {
    std::vector<Recipe> recipes;
    std::vector<double*> slots;
    for (size_t rank = 0; rank < effort_.looks(); ++rank) {
      for (PassTimes& passes : studied_) {
        if (rank >= passes.look) continue;
        Recipe others = passes.ranked->favourite();
        if (!others.chunked()) std::ranges::fill(others.schedules, Schedule{});
        for (size_t p = 0; p < passes.times.size(); ++p) {
          const std::vector<Candidate>& ranked = passes.ranked->candidates[p];
          if (rank >= ranked.size()) continue;
          recipes.push_back(with_schedule(others, p, ranked[rank].schedule));
          slots.push_back(&passes.times[p][ranked[rank].schedule]);
        }
      }
    }
    const std::vector<double> times = screen_(Phase::pass, recipes);
    for (size_t i = 0; i < slots.size(); ++i) {
      *slots[i] = times[i];
      if (recipes[i].chunked()) plans_[recipes[i]] = times[i];
    }
  }

  void time_plans(const std::vector<Recipe>& recipes) {
    const std::vector<double> times = screen_(Phase::plan, recipes);
    for (size_t i = 0; i < recipes.size(); ++i) plans_[recipes[i]] = times[i];
  }

  // The fastest plans not yet walked from, each of another decomposition.
  std::vector<Recipe> leaders(size_t count) const {
    const std::vector<Recipe> ranked = fastest_first(plans_);
    std::vector<Recipe> found;
    for (const Recipe& recipe : ranked) {
      if (found.size() == count || plans_.at(recipe) > kInReach * plans_.at(ranked.front())) break;
      if (!walked_.contains(recipe) &&
          std::ranges::count(found, recipe.decomposition, &Recipe::decomposition) == 0) {
        found.push_back(recipe);
      }
    }
    return found;
  }

  std::map<Recipe, size_t> around(const Recipe& leader) const {
    std::map<Recipe, size_t> changed_pass;
    for (size_t p = 0; p < leader.schedules.size(); ++p) {
      for (const Schedule& next :
           neighbours(ranking_of(leader)->decomposition, leader, p, space_.workload.batch, space_.limits))
        changed_pass[with_schedule(leader, p, next)] = p;
    }
    return changed_pass;
  }

  // Tries each change alone, then piles up those that helped, best first.
  void step_from(const std::vector<Recipe>& leaders) {
    std::vector<std::map<Recipe, size_t>> steps;
    std::vector<Recipe> recipes;
    for (const Recipe& leader : leaders) {
      for (const auto& [recipe, pass] : steps.emplace_back(around(leader))) recipes.push_back(recipe);
    }
    time_plans(recipes);

    recipes.clear();
    for (size_t l = 0; l < leaders.size(); ++l) {
      const Recipe& leader = leaders[l];
      Recipe pile = leader;
      for (const Recipe& recipe : fastest_first(plans_)) {
        if (plans_.at(recipe) > kGain * plans_.at(leader)) break;
        const auto changed = steps[l].find(recipe);
        if (changed == steps[l].end()) continue;
        const size_t p = changed->second;
        // What is already on the pile helped more, so it keeps the knobs that it has turned.
        pile.schedules[p] = with_changes(recipe.schedules[p], leader.schedules[p], pile.schedules[p]);
        recipes.push_back(pile);
      }
    }
    time_plans(recipes);
  }

  const SearchSpace& space_;
  const Effort& effort_;
  const Screen& screen_;
  std::vector<PassTimes> studied_;
  std::map<Recipe, double> plans_;
  std::set<Recipe> walked_;
};

}  // namespace

std::vector<Recipe> search(const SearchSpace& space, const Effort& effort, const Screen& screen,
                           const ColdScreen& cold) {
  Search search(space, effort, screen);
  search.time_passes();
  search.combine();
  search.walk();
  std::vector<Recipe> finalists = search.finalists();
  const Recipe cooled = cold ? search.cooled(finalists.front(), cold) : finalists.front();
  if (std::ranges::count(finalists, cooled) == 0) finalists.push_back(cooled);
  return finalists;
}

}  // namespace fftune
