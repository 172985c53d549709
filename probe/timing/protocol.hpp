// The timing protocols: see docs/measurement.md.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/model/samples.hpp"

namespace fftune {

// The last is the tuner's own, and has no name in a bench.
enum class Protocol : int { warm, chained, cold, eager, span, displaced };

constexpr std::array<std::string_view, 5> kProtocolNames{"warm", "chained", "cold", "eager", "span"};

struct Timings {
  std::vector<Samples> samples;  // one for each subject
  bool steady = true;
  std::string conditions;  // clocks, temperature and throttle reasons
};

}  // namespace fftune
