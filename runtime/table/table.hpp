// The plan table's format: see docs/reference/formats.md.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/model/gpu_model.hpp"
#include "runtime/model/program.hpp"
#include "runtime/model/workload.hpp"

namespace fftune {

// The newest that this build reads. Version 2 is version 1 with entries that fftune 0.1 would take for
// damage.
constexpr uint32_t kTableVersion = 2;
constexpr size_t kMaxTableBytes = size_t{1} << 30;
constexpr size_t kAnyWorkspace = SIZE_MAX;

// Why an entry can be trusted. A table may leave out any field but `rehearsed`.
struct Evidence {
  bool rehearsed = false;  // compiled and checked on a host; never timed
  bool stale = false;      // the fftune that exported it made another program of its recipe
  std::string marks;       // what sets the run apart, such as a shared GPU; empty if nothing
  std::string objective;   // "warm" or "cold"
  std::string recipe;
  std::string note;     // why cuFFT kept the workload, where it did
  double time_us = 0;   // while tuning; 0 if rehearsed
  double cufft_us = 0;  // the baseline beside it
  double error = 0;     // relative L2 distance from the f64 reference
  std::string driver, compiler, cufft, source_digest;
  bool on_demand = false;    // made by the planner, which only races a few candidates
  double bare_cufft_us = 0;  // cuFFT on its own terms, beside time_us; 0 if that was not timed
  std::string limits;        // the card whose limits the run was held to, if any; it is stored within `marks`
  size_t workspace_limit = kAnyWorkspace;  // that the search was held to

  bool lean() const { return workspace_limit != kAnyWorkspace; }
};

// The last of the marks of a run that was held to another card's limits.
std::string limits_mark(const std::string& card);

struct Entry {
  Workload workload;
  GpuModel gpu;
  Evidence evidence;
  std::optional<Program> program;  // none where cuFFT won, or where something is unknown
  std::string unknown;             // what only a newer fftune knows, such as "the feature 'x'"
  std::string unknown_name;  // of the workload, if that is what is unknown; `workload` then matches none
  std::string origin;        // the table that it was read from
  std::optional<Program> pointwise;  // where cuFFT won a workload with hooks: a kernel for each

  std::string name() const { return unknown_name.empty() ? to_string(workload) : unknown_name; }
};

using Entries = std::vector<Entry>;

// As tables, listings, reports and workers spell it.
void to_json(nlohmann::json& stored, const GpuModel& gpu);
void from_json(const nlohmann::json& stored, GpuModel& gpu);

// The same entries in the same order give the same bytes, in the oldest version that can hold them. Equal
// blobs are stored once. Refuses an entry with something unknown.
std::string encode_table(const Entries& entries);

// Refuses a damaged or newer table whole. `name` starts each message. With a `prefix`, it gives only the
// entries whose workload's name starts so, in a fraction of the time, and may miss damage to the others'
// kernels.
Entries decode_table(std::string_view bytes, const std::string& name, std::string_view prefix = "");
Entries read_table(const std::filesystem::path& path);

}  // namespace fftune
