#pragma once

#include <string_view>

#include "runtime/model/workload.hpp"
#include "tuner/workloads/notes.hpp"

namespace fftune {

// One line of a FlashInfer-Bench workloads.jsonl, in lower case.
Workload parse_json_workload(std::string_view line, Notes& notes);

}  // namespace fftune
