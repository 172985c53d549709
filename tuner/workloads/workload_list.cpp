#include "tuner/workloads/workload_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "runtime/support/failure.hpp"
#include "runtime/support/text.hpp"
#include "tuner/workloads/suites.hpp"
#include "tuner/workloads/workload_file.hpp"
#include "tuner/workloads/workload_spelling.hpp"

namespace fftune {
namespace {

std::vector<std::string_view> words_of(std::string_view text) {
  return text.empty() ? std::vector<std::string_view>{} : split(text, ' ');
}

void add_suite(const Suite& suite, WorkloadList& list) {
  for (const std::string_view kind : words_of(suite.kinds)) {
    for (const char* precision : {"f32", "f64"}) {
      for (const std::string_view grid : words_of(suite.grids)) {
        list.add(parse_workload(fmt::format("{}-{}-{}", kind, precision, grid)));
      }
    }
  }
  for (const std::string_view name : words_of(suite.workloads)) list.add(parse_workload(name));
}

// A suite or a name is never taken for a file, so a command means the same in every folder.
void add_argument(const std::string& argument, WorkloadList& list) {
  const std::string word(trim(plain_text(argument)));
  if (const auto* suite = std::ranges::find(kSuites, word, &Suite::name); suite != kSuites.end()) {
    add_suite(*suite, list);
    return;
  }
  try {
    list.add_name(word);
  } catch (const Failure&) {
    std::error_code ignored;
    if (argument.find_first_of("./") != std::string::npos || std::filesystem::exists(argument, ignored)) {
      read_workload_file(argument, list);
    } else if (word.find_first_of("0123456789") != std::string::npos) {
      throw;
    } else {
      refuse(
          fmt::format("'{}' is no workload, file or suite; use a name such as r2c-f32-96x96x144, a path "
                      "or a suite ({})",
                      argument, suite_names()));
    }
  }
}

}  // namespace

std::string suite_names() {
  std::string names;
  for (const Suite& suite : kSuites) names.append(names.empty() ? "" : ", ").append(suite.name);
  return names;
}

std::vector<Workload> resolve_workloads(const std::vector<std::string>& arguments) {
  WorkloadList list;
  if (arguments.empty()) add_argument("standard", list);
  for (const std::string& argument : arguments) add_argument(argument, list);
  return list.workloads();
}

}  // namespace fftune
