// True error: the distance from a reference in long double, on inputs that strain a transform differently.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "runtime/model/executor.hpp"

namespace fftune {

constexpr std::array<std::string_view, 5> kAccuracyInputs{"noise", "impulse", "constant", "decaying", "wide"};

// Dense scalars, whatever the workload's placement.
using Exact = std::vector<long double>;

// An input that the workload's precision holds exactly. For c2r of all modes it is Hermitian, so that cuFFT
// is defined on it and a round trip returns it.
Exact accuracy_input(const Workload& workload, std::string_view name);
// A filter gets the same factors here and in run_on_gpu: noise that is not Hermitian.
Exact exact_transform(const Workload& workload, const Exact& input);

// The transform that undoes this one, but for that gain.
Workload opposite(Workload workload);
long double round_trip_gain(const Workload& workload);
// False for a filter, an adjoint, where modes or points are discarded, and where the input overlaps itself.
bool has_opposite(const Workload& workload);

Exact run_on_gpu(const Workload& workload, const Executor& executor, const Exact& input);

struct TrueError {
  double l2 = 0;   // relative to the reference's norm
  double max = 0;  // relative to its largest value
};

TrueError true_error(const Exact& result, const Exact& reference, long double reference_scale = 1,
                     long double least_squares = 0);
// Of a workload's result for this input. What it discards counts as least_squares_of_result() says.
TrueError true_error(const Workload& workload, const Exact& input, const Exact& result,
                     const Exact& reference);

}  // namespace fftune
