// What the store holds, as plain values.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/model/trial.hpp"
#include "runtime/table/table.hpp"

namespace fftune {

// What a run's trials depend on, beside the GPU model.
struct Toolchain {
  std::string source_digest;  // of the kernel generator's source
  std::string compiler;       // NVRTC, with its build
  std::string driver;         // empty in a rehearsal
  std::string cufft;          // empty in a rehearsal

  bool operator==(const Toolchain&) const = default;
};

// The database has no column for Run::hot, and stores it as the start of the notes.
constexpr std::string_view kHotNote = "the driver holds the GPU's clock down for heat";

// In place of a target: plans were held to lean_workspace().
constexpr std::string_view kLeanLimits = "lean";

// One invocation of bench or accuracy, or one round of tune over its workloads.
struct Run {
  std::string id;       // unique across machines; the store assigns it
  std::string started;  // UTC, ISO 8601 with microseconds; the store assigns it
  std::string command;  // "tune", "bench" or "accuracy"
  GpuModel gpu;
  std::string uuid;
  Toolchain toolchain;
  std::string objective;  // tune: "warm" or "cold"
  std::string effort;     // tune: "quick", "normal" or "thorough"
  bool rehearsed = false;
  bool shared = false;  // its times are in doubt: others were using the GPU, or it was hot
  std::string limits;   // the target whose limits were imposed on this GPU, kLeanLimits, or empty
  std::string notes;    // what was seen of the machine, for people
  bool hot = false;
};

enum class Status : int {
  untuned,  // asked for and not reached
  failed,
  cufft,  // cuFFT keeps the workload
  tuned,  // our kernels won it, or passed their rehearsal
};

// How one run ended for one workload.
struct Result {
  Workload workload;
  Status status = Status::untuned;
  bool complete = false;  // the search ran to its end, not cut short by a budget
  std::string family;
  std::string recipe;
  std::string description;  // the recipe in words
  std::string note;         // why it failed, was not reached or went to cuFFT
  double time_us = 0;       // 0 unless measured
  double cufft_us = 0;      // the baseline, timed in turns with it
  double error = 0;
  std::string conditions;  // clocks, temperature and throttle reasons while it was timed
  // The digest of the program's draft, or of the generator where there is no program; and its compiler,
  // which differs from the run's where an old winner held its place.
  std::string source_digest, compiler;
  std::optional<Program> program;
  std::vector<std::string> supersedes;  // runs whose winners this one measured again, or found invalid
  std::optional<Program> pointwise;     // as in an Entry. It is stored in the program's place.

  bool has_plan() const { return status == Status::cufft || status == Status::tuned; }
};

struct Winner {
  Run run;
  Result result;
};

// One figure of a bench run.
struct Measurement {
  Workload workload;
  // "plan", "cufft" (the baseline), "cufft_bare" (c2r that may destroy its input), "fallback" (cuFFT under
  // the whole contract), "copy", "cufft_jit", "vkfft" or "torch"
  std::string subject;
  std::string protocol;  // "warm", "chained", "cold", "span" or "eager"
  Samples samples;       // empty if it could not be measured
  std::string detail;    // the plan's recipe, or another library's version
  std::string note;      // why it could not be measured, or else the GPU's conditions
};

// One figure of an accuracy run, against the extended-precision reference.
struct Accuracy {
  Workload workload;
  std::string subject;      // "plan" or "cufft"
  std::string input;        // "noise", "impulse", "constant", "decaying" or "wide"
  bool round_trip = false;  // the workload, then its opposite
  double l2 = 0;            // relative to the reference's norm
  double max = 0;           // relative to the reference's largest value
};

// What sets a run's figures apart, such as "shared GPU"; empty if nothing does.
std::string marks(const Run& run);

// As a plan table holds it, without a verdict on whether it is stale.
Entry to_entry(const Winner& winner);

std::string to_string(Phase phase);
std::string to_string(Outcome outcome);
std::string to_string(Status status);

}  // namespace fftune
