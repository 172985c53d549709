// Which of several results for a workload deserves to ship.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "plans_db/records.hpp"

namespace fftune {

// Results compete only if their runs agree in this.
inline auto league(const Run& run) {
  return std::tuple(run.gpu, run.objective, run.rehearsed, run.shared, run.limits);
}

// Orders the results of one workload and league, best first, and drops those that have no plan or that a
// result with a plan has superseded. Runs differ in clocks and cuFFT, so each result is judged by its speedup
// over its own baseline. Of equals the newest wins, which settles rehearsals.
std::vector<Winner> rank(std::vector<Winner> rivals);

// Keeps one winner for each GPU model and workload, in that order: measured before rehearsed, then unmarked
// before marked, then of the objective wanted, which is warm where `objectives` names none.
using Objectives = std::map<std::pair<GpuModel, Workload>, std::string>;
std::vector<Winner> one_per_workload(std::vector<Winner> winners, const Objectives& objectives = {});

}  // namespace fftune
