// What a caller gives a plan, and the checks on it that need no GPU.
#pragma once

#include <span>

#include "runtime/model/program.hpp"

namespace fftune {

// In the order of fftune_execute_with.
std::vector<Operand> operands_of_call(const Workload& workload);
// Throws unless there is a pointer for each of those.
Buffers buffers_of_call(std::span<const Operand> operands, std::span<void* const> pointers, void* workspace);

// Throws unless the options are in range for the precision.
void check_options(const fftune_options& options, Precision precision);

// Throws if a filter is run as a transform, or a transform as a filter, or the workload has hooks.
void check_entry_point(const Workload& workload, bool as_filter);

// Throws unless the pointers are set, aligned to a scalar and as far apart as they must be, and the workspace
// is long enough.
void check_buffers(const Workload& workload, std::span<const Operand> operands, const Buffers& buffers,
                   size_t workspace_given, size_t workspace_needed);

}  // namespace fftune
