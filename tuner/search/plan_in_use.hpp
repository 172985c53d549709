#pragma once

#include <optional>

#include "kernels/device_limits.hpp"
#include "plans_db/records.hpp"

namespace fftune {

// The kernels that a program with no table of its own would get for this workload today, as an incumbent with
// no run behind it. None where that would be cuFFT.
std::optional<Winner> plan_in_use(const Workload& workload, const DeviceLimits& limits);

}  // namespace fftune
