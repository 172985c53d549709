#include "tuner/workloads/workload_list.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "runtime/support/failure.hpp"
#include "tuner/workloads/suites.hpp"
#include "tuner/workloads/workload_file.hpp"
#include "tuner/workloads/workload_spelling.hpp"

namespace fftune {
namespace {

constexpr size_t kMaxWorkloads = 10'000;

// A suite or a name is never taken for a file, so a command means the same in every folder.
void add_argument(const std::string& argument, const WorkloadSink& add, std::ostream& log) {
  if (argument.starts_with('{')) return add(parse_workload(argument));
  const std::string word(trim(plain_text(argument)));
  std::vector<Workload> named;
  try {
    named = workloads_named(word);
  } catch (const Failure&) {
    std::error_code ignored;
    if (argument.find_first_of("./") != std::string::npos || std::filesystem::exists(argument, ignored)) {
      read_workload_file(argument, add, log);
    } else if (word.find_first_of("0123456789") != std::string::npos) {
      throw;
    } else {
      refuse(
          fmt::format("'{}' is no workload, file or suite; use a name such as r2c-f32-96x96x144, a path "
                      "or a suite ({})",
                      argument, suite_names()));
    }
  }
  for (const Workload& workload : named) add(workload);
}

}  // namespace

std::string suite_names() {
  std::string names;
  for (const Suite& suite : kSuites) names.append(names.empty() ? "" : ", ").append(suite.name);
  return names;
}

std::vector<Workload> resolve_workloads(const std::vector<std::string>& arguments, std::ostream& log) {
  std::vector<Workload> workloads;
  std::set<Workload> seen;
  const WorkloadSink add = [&](const Workload& workload) {
    if (seen.insert(checked(workload)).second) workloads.push_back(workload);
    if (workloads.size() > kMaxWorkloads)
      refuse(fmt::format("more than {} different workloads; split the list", kMaxWorkloads));
  };
  if (arguments.empty()) add_argument("standard", add, log);
  for (const std::string& argument : arguments) add_argument(argument, add, log);
  return workloads;
}

}  // namespace fftune
