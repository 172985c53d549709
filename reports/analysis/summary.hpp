// What a database says about each GPU model.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "plans_db/store.hpp"
#include "reports/analysis/estimate.hpp"

namespace fftune::reports {

// One workload's times in one bench run.
struct Times {
  std::map<std::pair<std::string, std::string>, Estimate> us;  // by subject and protocol

  Figure of(const std::string& subject, const std::string& protocol = "warm") const;
  // Of the plan over the baseline. Only c2r has a "cufft_bare" of its own; elsewhere that is "cufft".
  Figure speedup(const Workload& workload, const std::string& baseline = "cufft",
                 const std::string& protocol = "warm") const;
};

// What the tuner saw. These times chose the winner, so they flatter it and make no headline.
struct Search {
  std::string objective;
  double time_us = 0;
  double cufft_us = 0;
  int64_t trials = 0;
  std::map<std::string, double> family_us;           // each family's best
  std::vector<std::pair<int64_t, double>> progress;  // trials spent and the best time, at each improvement
};

// A speedup from here to 1 is printed as 1.00x.
constexpr double kRoundsToOne = 0.995;

struct Row {
  Workload workload;
  // A result's status, "rehearsed", or "benched" for a plan that was tuned into another database.
  std::string status = "untuned";
  std::vector<std::string> warnings;  // "slower", "unmeasured", "stale", "retuned", "cut short", and marks
  std::string family, recipe, description, note;
  bool marked = false;  // whether the tuning run is
  std::optional<double> error;
  Times times;  // in the headline run
  std::optional<Search> search;

  Figure speedup() const { return times.speedup(workload); }
  bool runs_cufft() const { return status == "cufft" || recipe == "cufft"; }
  bool faster() const;
  bool slower() const;
  bool stands_out() const { return !warnings.empty() || (status != "tuned" && status != "benched"); }
};

// A geometric mean of speedups.
struct Mean {
  std::string baseline;  // a measurement's subject
  std::string protocol;
  std::string group;    // "all", or a kind and a precision such as "r2c f32"
  std::string version;  // of the baseline
  Estimate speedup;     // over `count` workloads, those without a figure counting as 1
  int64_t count = 0;
  Figure measured_speedup;  // over the `measured` workloads that have one
  int64_t measured = 0;
};

struct GpuSummary {
  GpuModel gpu;
  // The headline run: the newest bench with warm times of plans and of cuFFT.
  std::optional<Run> bench;
  Toolchain toolchain;      // of that run; what it lacks is from the newest run that has it
  std::vector<Mean> means;  // the headline first, if there is one
  std::vector<Row> rows;    // every workload that was asked of the tuner or of that run
  std::map<Workload, std::vector<Accuracy>> accuracy;  // from the newest run that covers each workload

  // Whether this GPU was timed against a cuFFT that predates its tuning, which flatters us.
  bool has_old_cufft() const;
};

// The relative L2 error on uniform noise, if it is among the figures.
std::optional<double> noise_error(const std::vector<Accuracy>& figures, const std::string& subject,
                                  bool round_trip = false);

// Whether a plan's recipe no longer gives its program, which only the kernel generator can tell.
using StaleTest = std::function<bool(const Entry&)>;

std::vector<GpuSummary> summarise(const Store& store, const StaleTest& is_stale);

}  // namespace fftune::reports
