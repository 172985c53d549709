// The tables that ship.
#include <gmock/gmock.h>

#include <sstream>

#include "runtime/support/files.hpp"
#include "runtime/table/table.hpp"
#include "support/built.hpp"
#include "tuner/commands/files/inspect.hpp"
#include "tuner/workloads/workload_list.hpp"

namespace fftune {
namespace {

std::filesystem::path frozen(const std::string& name) { return in_source("plans_db/frozen") / name; }

void expect_measured_plans_for(const std::string& card, const std::vector<std::string>& suites) {
  std::vector<Workload> held;
  for (const Entry& entry : read_table(frozen(card + ".fftune"))) {
    const Evidence& evidence = entry.evidence;
    EXPECT_TRUE(entry.program && !evidence.rehearsed && evidence.marks.empty()) << to_string(entry.workload);
    held.push_back(entry.workload);
  }
  EXPECT_THAT(held, testing::UnorderedElementsAreArray(resolve_workloads(suites)));

  std::ostringstream listing;
  run_inspect(frozen(card + ".fftune"), false, listing);
  EXPECT_TRUE(listing.str() == read_file(frozen(card + ".txt"), kMaxTableBytes))
      << "write " << card << ".txt again with `fftune inspect`";
}

TEST(Frozen, TheH100TableHoldsTheStandardAndFieldSuites) {
  expect_measured_plans_for("h100", {"standard", "field"});
}

TEST(Frozen, TheH200TableHoldsTheStandardSuite) { expect_measured_plans_for("h200", {"standard"}); }

TEST(Frozen, TheTablesTakeAtMost12Megabytes) {
  EXPECT_LE(file_size(frozen("h100.fftune")) + file_size(frozen("h200.fftune")), 12'000'000);
}

}  // namespace
}  // namespace fftune
