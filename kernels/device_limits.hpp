#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/model/gpu_model.hpp"

namespace fftune {

// What candidates must fit, and the rates that rank them.
struct DeviceLimits {
  GpuModel model;
  int shared_per_block = 0;  // bytes
  int shared_per_sm = 0;
  int threads_per_sm = 0;
  int blocks_per_sm = 0;
  int registers_per_sm = 65536;
  int f32_per_f64 = 2;              // ratio of arithmetic rates
  double dram_bytes_per_cycle = 0;  // at its peak, for the whole GPU, in cycles of an SM

  int f32_lanes() const { return model.architecture <= 80 ? 64 : 128; }  // of an SM
  bool has_dependent_launch() const { return model.architecture >= 90; }
  bool has_bulk_copy() const { return model.architecture >= 90; }
  bool has_packed_arithmetic() const { return model.architecture / 10 == 10; }
  bool has_prefetching_loads() const { return model.architecture >= 80; }
  bool has_matrix_units() const { return model.architecture >= 80; }
  // In blocks. Only the data-centre cards go beyond the portable size.
  int largest_cluster() const { return model.architecture < 90 ? 1 : model.architecture < 110 ? 16 : 8; }
};

// Cards known from published figures, for rehearsals. A live GPU is queried instead.
std::vector<std::string> target_names();
DeviceLimits target_limits(std::string_view name);
// Tables and databases hold no limits. Those that shape a kernel are the same throughout an architecture.
// The bandwidth is the published one for a target, and for another card an H100's for each SM.
std::optional<DeviceLimits> limits_of_architecture(const GpuModel& gpu);

// `gpu`, with no more room per block or SM than `target` has.
DeviceLimits held_to(DeviceLimits gpu, const DeviceLimits& target);

}  // namespace fftune
