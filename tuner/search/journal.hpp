// The record of one workload's trials: what this run finds, and what earlier runs have settled.
#pragma once

#include <map>
#include <mutex>
#include <span>

#include "plans_db/store.hpp"

namespace fftune {

// A run's database, for concurrent threads.
struct SharedStore {
  Store& store;
  Run run;
  std::mutex mutex;
};

inline bool bans_its_recipe(Outcome outcome) {
  return outcome == Outcome::compile_error || outcome == Outcome::fault || outcome == Outcome::hang;
}

class Journal {
 public:
  Journal(SharedStore& shared, const Workload& workload);

  // A trial that need not, or must not, be run again; or null. Checks and finals are always run afresh.
  const Trial* settled(Phase phase, const std::string& recipe) const;

  // Records trials as started, before anything is launched.
  std::vector<Trial> begin(Phase phase, const std::vector<std::string>& recipes);
  // Records how each went.
  void finish(std::span<Trial> trials, std::span<const Trial> outcomes);

 private:
  void write(std::span<const Trial> trials);
  void remember(const Trial& trial);

  SharedStore& shared_;
  Workload workload_;
  int64_t next_number_ = 0;
  std::map<std::string, Trial> timed_, banned_;
};

}  // namespace fftune
