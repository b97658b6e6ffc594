#include "report/tables/test_table.hpp"

#include "results/test_records.hpp"

namespace gauntlet::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::vector<std::string> test_table_of(const results::RunRecord& record, std::size_t most_tests = 100) {
  const report::Grid grid(record);
  const std::vector<report::Layout> layouts = report::test_layouts(record, grid);
  const report::TestTable table(record, layouts.at(0), most_tests);
  std::vector<std::string> lines{join(table.heading(), " | ")};
  for (std::size_t row = 0; row < table.row_count(); ++row) lines.push_back(join(table.row(row), " | "));
  std::ranges::copy(table.footnotes(), std::back_inserter(lines));
  return lines;
}

TEST(TestTable, HasEachResultAndTheGravestFirst) {
  EXPECT_THAT(test_table_of(run_of({with_tests("ppsp", "a=1"), with_tests("p-nf", "a=2")})),
              ElementsAre("test | a=1 | a=2 | first error", "t3 | ✓ passed (1) | ✗ failed (1) | it broke",
                          "t2 | » skipped (1) | ? not tested (1) | ", "t0 | ✓ passed (1) | ✓ passed (1) | ",
                          "t1 | ✓ passed (1) | – | "));
}

TEST(TestTable, APassMeansNoMoreThanItsCellShows) {
  results::CellResult on_the_cpu = with_tests("p", "a=1");
  on_the_cpu.outcome.problems = {{ProblemKind::no_proof}};
  EXPECT_EQ(test_table_of(run_of({on_the_cpu, result_of("a=2", Status::failed)})).at(1),
            "t0 | △ passed without proof (1) | ? not tested (1) | ");
}

TEST(TestTable, LeavesFailuresOutLast) {
  EXPECT_THAT(
      test_table_of(run_of({with_tests("pppnf")}), 2),
      ElementsAre(testing::_, StartsWith("t4"), StartsWith("t3"), HasSubstr("3 results, are left out")));
}

TEST(TestTable, GivesWayToAnAxisOfItsName) {
  const report::Grid grid(run_of({result_of("test=unit")}));
  EXPECT_FALSE(report::has_tests_as_rows(grid, {{"test"}}));
  EXPECT_TRUE(report::has_tests_as_rows(grid, {{"suite", "test.id"}}));
  EXPECT_THROW(report::has_tests_as_rows(grid, {{"test.id", "gpu"}}), InputError);
  EXPECT_THROW(report::has_tests_as_rows(grid, {{}, {"test.id"}}), InputError);
}

}  // namespace
}  // namespace gauntlet::test
