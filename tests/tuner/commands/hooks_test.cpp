// The commands on workloads that hold the user's code.
#include "tuner/command.hpp"

namespace fftune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class HookedCommands : public CommandTest {
 protected:
  Workload listed(const std::string& middle) const {
    const nlohmann::json line{{"workload", "filter-f32-6x8"},
                              {"middle", middle},
                              {"operands", {{{"name", "a"}, {"type", "f32"}, {"on_host", true}}}}};
    write_atomically(scratch / "list.txt", line.dump() + "\n");
    return parse_workload(line.dump());
  }
};

TEST_F(HookedCommands, AreTunedVerifiedReportedAndExportedWithTheirCodeAsText) {
  const Workload workload = listed("value *= a * kx;  // </pre><script>'\"; DROP TABLE trials; `|,=1\n");
  succeed(rehearse + "list.txt");
  const Entries entries = exported();
  ASSERT_EQ(entries.size(), 1);
  EXPECT_EQ(entries[0].workload, workload);
  EXPECT_THAT(succeed("inspect exported.fftune").out, HasSubstr(to_string(workload)));
  EXPECT_THAT(report().dump(), HasSubstr(to_string(workload)));
  EXPECT_THAT(succeed("report --format html --db a.db").out,
              AllOf(HasSubstr("&#60;/pre&#62;&#60;script&#62;"), Not(HasSubstr("</pre><script>"))));
}

TEST_F(HookedCommands, OneMoreCharacterMakesAnotherWorkload) {
  const Workload first = listed("value *= a;");
  succeed(rehearse + "list.txt");
  const Workload second = listed("value *= a; ");
  succeed(rehearse + "list.txt");
  EXPECT_NE(to_string(first), to_string(second));
  EXPECT_EQ(exported().size(), 2);
}

TEST_F(HookedCommands, BadCodeGetsTheCompilersMessageAtItsOwnLineAndBansNothing) {
  listed("value *= a;\nvalue += absent;");
  const Ran ran = fftune(rehearse + "list.txt");
  EXPECT_NE(ran.code, 0);
  EXPECT_THAT(ran.errors, AllOf(testing::ContainsRegex("middle[:(]2"), HasSubstr("absent")));
  EXPECT_THAT(bans(), testing::IsEmpty());
}

}  // namespace
}  // namespace fftune
