#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

namespace fftune {

// How wide a search is.
struct Effort {
  std::string_view name;
  size_t decompositions;  // the best predicted, beside the best of each family
  size_t first_look;      // schedules timed for each of their passes
  size_t kept;            // decompositions that go on after that
  size_t second_look;     // further schedules for each of their passes
  size_t runners_up;      // schedules of each pass that are also timed within a whole plan
  size_t leaders;         // plans whose neighbours are tried in the first step of the walk
  int steps;              // of the walk
  size_t finalists;
  bool every_family;  // including those that have won nowhere yet

  size_t looks() const { return first_look + second_look; }
};

// From least to most.
constexpr std::array<Effort, 3> kEfforts{{
    {"quick", 2, 4, 1, 4, 3, 1, 1, 2, false},
    {"normal", 4, 8, 2, 14, 3, 2, 3, 4, false},
    {"thorough", 6, 12, 3, 24, 20, 3, 4, 6, true},
}};

constexpr Effort kOnDemandEffort{"on demand", 3, 3, 2, 0, 3, 1, 1, 2, false};

// Kernels with hooks take twice as long to compile.
constexpr Effort kOnDemandEffortWithHooks{"on demand", 2, 3, 2, 0, 3, 1, 1, 2, false};

// Past the end of kEfforts for an unknown name.
inline const Effort* effort_named(std::string_view name) {
  return std::ranges::find(kEfforts, name, &Effort::name);
}

}  // namespace fftune
