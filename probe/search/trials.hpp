// Takes recipes through drafting, compiling and the lab, and keeps the journal as it goes.
#pragma once

#include <cmath>
#include <map>

#include "kernels/recipe.hpp"
#include "probe/search/lab.hpp"
#include "runtime/support/clock.hpp"

namespace fftune {

// Infinite for a trial that gave no time.
double microseconds(const Trial& trial);

// A plan that has passed validation.
struct Finalist {
  // Only a challenger was drafted by this build, so only its recipe can answer for its faults.
  enum class Of : int { challenger, incumbent, stale_incumbent, cufft };

  Of of = Of::challenger;
  std::string recipe;
  std::optional<Program> program;  // none for the cuFFT fallback
  double error = 0;
};

struct Procedure {
  Protocol objective = Protocol::warm;
  bool brief = false;  // times each plan one way only, and against cuFFT's bare call in place of the baseline
  size_t workspace_limit = SIZE_MAX;
  Deadline screen_until = kNever;  // screening starts nothing new after it
};

struct Journal {
  std::vector<Trial> earlier;  // what other runs have settled
  // It is told of each trial before anything is launched, and again when the trial ends.
  std::function<void(std::span<const Trial>)> write = [](std::span<const Trial>) {};
};

class Trials {
 public:
  Trials(Lab& lab, const Workload& workload, const Procedure& procedure, const Journal& journal = {});

  const Workload& workload() const { return workload_; }
  const DeviceLimits& limits() const { return limits_; }
  bool cut_short() const { return cut_short_; }
  // Some trial could not be measured, so another try may find more.
  bool missed_some() const { return missed_some_; }
  // Why the last recipe to fail did.
  const std::string& last_rejection() const { return last_rejection_; }

  // Microseconds for each recipe, or infinity where there is no time. They are not validated.
  std::vector<double> screen(Phase phase, const std::vector<Recipe>& recipes);
  // Whether ties are decided by cold times, which this gives for plans that have been screened.
  bool minds_cold() const { return !procedure_.brief && procedure_.objective == Protocol::warm; }
  std::vector<double> screen_cold(const std::vector<Recipe>& recipes);

  // Builds each for every alignment, and returns those that pass. A lab that cannot run the GPU's code checks
  // a second build, for `runnable_architecture`.
  std::vector<Finalist> check(std::vector<Recipe> recipes, std::optional<int> runnable_architecture = {});
  // For a program that was stored, or the fallback. Its recipe may give another program today, so it neither
  // suffers that recipe's ban nor causes one.
  Trial check(const std::string& recipe, const std::optional<Program>& program);

  // For a workload with hooks: their kernels round cuFFT, or why the code does not compile.
  Built build_pointwise();

  struct Times {
    Trial objective;
    Trial worst;  // of that and, for the warm objective, displaced
    double cold_us = INFINITY;
  };

  // In turns with the baseline, whose times come last.
  std::vector<Times> race(const std::vector<Finalist>& finalists, std::string& conditions);

 private:
  std::vector<Built> build(const std::vector<Recipe>& recipes, Phase phase, int architecture);
  std::vector<Times> time(const std::vector<SubjectRequest>& subjects, int samples, std::string* conditions);
  std::vector<double> cold_times(const std::vector<SubjectRequest>& subjects);
  void screen_portion(Phase phase, const std::vector<Recipe>& recipes);
  void remember(const Trial& trial);
  const Trial* settled(Phase phase, const Recipe& recipe) const;
  std::vector<Trial> begin(const std::vector<std::string>& recipes,
                           const std::function<Phase(size_t)>& phase_of);
  void finish(std::span<Trial> trials, std::span<const Trial> outcomes);
  Trial record_check(const std::string& recipe, const std::function<Trial()>& run);

  Lab& lab_;
  decltype(Journal::write) write_;
  std::map<std::string, Trial> known_;  // by recipe: its ban, or else its time
  int64_t next_number_ = 0;
  Workload workload_;
  Procedure procedure_;
  DeviceLimits limits_;
  bool cut_short_ = false;
  bool missed_some_ = false;
  std::string last_rejection_;
};

}  // namespace fftune
