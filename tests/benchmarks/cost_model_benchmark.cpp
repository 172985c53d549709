// How well the cost model ranks the passes that a campaign timed alone, and the weights that fit them best.
#include <fmt/format.h>

#include <cmath>
#include <iostream>
#include <map>

#include "kernels/ranking/cost_model.hpp"
#include "kernels/recipe.hpp"
#include "plans_db/store.hpp"
#include "runtime/support/failure.hpp"

namespace fftune {
namespace {

struct Timed {
  Demand demand;
  double time_us;
};

// For one workload: by decomposition, then by pass.
using Study = std::map<std::string, std::vector<std::vector<Timed>>>;

Study study_of(const Store& store, const Run& run, const Workload& workload, const DeviceLimits& limits) {
  Study study;
  for (const Trial& trial : store.resumable_trials(run, workload)) {
    if (trial.phase != Phase::pass || trial.outcome != Outcome::ok || trial.samples.median_us() <= 0)
      continue;
    const Recipe recipe = parse_recipe(trial.recipe);
    const std::vector<Pass> passes = decomposition_of(workload, recipe, limits).passes;
    auto& timed = study.try_emplace(recipe.decomposition, passes.size()).first->second;
    for (size_t p = 0; p < passes.size(); ++p) {
      if (recipe.schedules[p].stages.empty()) continue;
      timed[p].push_back(
          {demand_of(passes[p], workload.batch, recipe.schedules[p], limits), trial.samples.median_us()});
    }
  }
  std::erase_if(study,
                [](const auto& one) { return std::ranges::any_of(one.second, &std::vector<Timed>::empty); });
  return study;
}

// The spread of the logarithms of time over prediction. Each workload has a scale of its own, since only the
// order within one matters.
double misfit(const std::vector<Study>& studies, const Weights& weights) {
  double variance = 0;
  for (const Study& study : studies) {
    double count = 0, sum = 0, squares = 0;
    for (const auto& [name, passes] : study) {
      for (const auto& pass : passes) {
        for (const auto& [demand, time_us] : pass) {
          const double error = std::log(time_us / predicted_cycles(demand, weights));
          ++count;
          sum += error;
          squares += error * error;
        }
      }
    }
    variance += squares / count - sum * sum / count / count;
  }
  return std::sqrt(variance / static_cast<double>(studies.size()));
}

// The time of the passes that the model would pick among those timed, over that of the fastest.
double regret(const Study& study, const Weights& weights) {
  std::map<double, double> picked_us;  // by predicted cycles
  double best_us = INFINITY;
  for (const auto& [name, passes] : study) {
    const auto predicted = [&](const Timed& timed) { return predicted_cycles(timed.demand, weights); };
    double cycles = 0, time_us = 0, least_us = 0;
    for (const auto& pass : passes) {
      const Timed pick = std::ranges::min(pass, {}, predicted);
      cycles += predicted(pick);
      time_us += pick.time_us;
      least_us += std::ranges::min(pass, {}, &Timed::time_us).time_us;
    }
    picked_us[cycles] = time_us;
    best_us = std::min(best_us, least_us);
  }
  return picked_us.begin()->second / best_us;
}

void print_quality(const char* title, const std::vector<Study>& studies, const Weights& weights) {
  double logarithms = 0, worst = 1;
  for (const Study& study : studies) {
    logarithms += std::log(regret(study, weights));
    worst = std::max(worst, regret(study, weights));
  }
  fmt::print("{}: misfit {:.1f}%; the first pick's regret is {:.1f}% in geomean and {:.1f}% at worst\n",
             title, 100 * misfit(studies, weights),
             100 * std::expm1(logarithms / static_cast<double>(studies.size())), 100 * (worst - 1));
}

// The launch's weight stays, and so sets the scale.
void refit(const std::vector<Study>& studies) {
  using W = Weights;
  const std::vector<std::pair<const char*, double W::*>> named{{"issue", &W::issue},
                                                               {"arithmetic", &W::arithmetic},
                                                               {"wavefronts", &W::wavefronts},
                                                               {"read_lines", &W::read_lines},
                                                               {"write_lines", &W::write_lines},
                                                               {"reads", &W::reads},
                                                               {"writes", &W::writes},
                                                               {"memory", &W::memory},
                                                               {"dram_lines", &W::dram_lines},
                                                               {"latency", &W::latency},
                                                               {"barriers", &W::barriers},
                                                               {"blocks", &W::blocks},
                                                               {"exposed", &W::exposed},
                                                               {"spills", &W::spills}};
  Weights weights;
  print_quality("Built in", studies, weights);
  double least = misfit(studies, weights);
  for (int round = 0; round < 60; ++round) {
    for (const auto& [name, weight] : named) {
      for (const double direction : {1, -1}) {
        Weights next = weights;
        next.*weight *= std::exp(direction * 0.4 * std::pow(0.93, round));
        if (const double error = misfit(studies, next); error < least)
          std::tie(least, weights) = std::tie(error, next);
      }
    }
  }
  print_quality("Refitted", studies, weights);
  for (const auto& [name, weight] : named) fmt::print("  double {} = {:.3g};\n", name, weights.*weight);
}

void run(const std::filesystem::path& path) {
  const Store store(path, Store::Access::read);
  std::map<GpuModel, std::vector<Study>> studies;
  for (const auto& [run, result] : store.winners()) {
    const std::optional<DeviceLimits> limits = limits_of_architecture(run.gpu);
    if (!limits || run.objective != "warm" || !marks(run).empty()) continue;
    if (Study study = study_of(store, run, result.workload, *limits); !study.empty())
      studies[run.gpu].push_back(std::move(study));
  }
  if (studies.empty())
    refuse(path.string() + ": no passes were timed in an unmarked warm run; tune on a GPU first");
  for (const auto& [gpu, some] : studies) {
    fmt::print("{}, {} workloads\n", to_string(gpu), some.size());
    refit(some);
  }
}

}  // namespace
}  // namespace fftune

int main(int count, char** arguments) try {
  if (count != 2) fftune::refuse("usage: scripts/refit DATABASE");
  fftune::run(arguments[1]);
} catch (const std::exception& error) {
  std::cerr << "refit: " << error.what() << '\n';
  return 2;
}
