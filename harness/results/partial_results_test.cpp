#include "results/compare.hpp"
#include "results/merge.hpp"
#include "results/reproduce.hpp"
#include "results/test_records.hpp"

namespace gauntlet::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

results::RunRecord run_with_tests(std::string_view letters) {
  return run_of({with_tests(letters)});
}

results::RunRecord merged_tests(std::string_view earlier, std::string_view later) {
  return results::merge_runs({run_with_tests(earlier), run_with_tests(later)});
}

std::vector<std::string> changes_between(std::string_view before, std::string_view after) {
  std::vector<std::string> sentences;
  for (const results::Change& change :
       results::compare(run_with_tests(before), run_with_tests(after)).changes)
    sentences.push_back(change.sentence);
  return sentences;
}

TEST(PartialResults, NeverTakeThePlaceOfOtherTests) {
  EXPECT_EQ(merged_tests("ppp", "p--").cells.size(), 2);
  EXPECT_EQ(merged_tests("ffp", "f--").cells.size(), 2);
  EXPECT_EQ(merged_tests("p--", "-p-").cells.size(), 2);
  EXPECT_EQ(merged_tests("p--", "pp-").cells.size(), 1);
  EXPECT_EQ(merged_tests("p--", "ppp").cells.size(), 1);
  EXPECT_EQ(results::verdict_of(merged_tests("ffp", "p--")).exit_code, 1);
}

TEST(PartialResults, AreDisputedOnlyOverATestThatBothRan) {
  EXPECT_TRUE(merged_tests("fp", "p-").cells.at(0).disputed);
  EXPECT_FALSE(merged_tests("fp", "-p").cells.at(0).disputed);
}

TEST(PartialResults, FillAGapOnlyWithAllThatItLacks) {
  EXPECT_EQ(results::verdict_of(merged_tests("pnn", "-p-")).exit_code, 3);
  const results::RunRecord completed = merged_tests("pnn", "-pp");
  ASSERT_THAT(statuses_of(completed), ElementsAre("s[a=1] passed"));
  EXPECT_EQ(completed.cells[0].outcome.tests.counts().passed, 3);
  EXPECT_FALSE(completed.cells[0].outcome.is_partial());

  results::RunRecord gap = run_of({result_of("a=1", Status::cancelled)});
  results::RunRecord selected = run_with_tests("p-");
  selected.info.settings.tests = {"t0"};
  EXPECT_EQ(results::verdict_of(results::merge_runs({gap, selected})).exit_code, 3);
  gap.info.settings.tests = {"t0"};
  EXPECT_EQ(results::verdict_of(results::merge_runs({gap, selected})).exit_code, 0);
}

TEST(PartialResults, LeaveTheOtherTestsNeitherMissingNorFixed) {
  EXPECT_THAT(changes_between("ppp", "p--"), IsEmpty());
  EXPECT_THAT(changes_between("ffp", "p--"), IsEmpty());
  EXPECT_THAT(changes_between("ffp", "f--"), IsEmpty());
  EXPECT_THAT(changes_between("ffp", "pp-"), ElementsAre(EndsWith("now passes the tests that failed")));
  EXPECT_THAT(changes_between("ppp", "f--"), ElementsAre(HasSubstr("is now failed")));
  EXPECT_THAT(changes_between("fpp", "fn-"), ElementsAre(EndsWith("now has no result for t1")));
  EXPECT_THAT(results::compare(merged_tests("pp", "p-"), run_with_tests("ps")).changes,
              ElementsAre(Field(&results::Change::sentence, EndsWith("now skips t1"))));
}

TEST(Reproduce, NamesTheFailedTestsWhereTheyAreFewAndAllThatIsWrong) {
  const auto command = [](const results::CellResult& result) {
    return results::reproduce_command(run_of({}).info, result);
  };
  EXPECT_EQ(command(with_tests("fpf")), "gauntlet run m.yaml --only 's[a=1]' --test t0 --test t2");
  for (const char* letters : {"ffff", "fn", "pp"}) EXPECT_THAT(command(with_tests(letters)), EndsWith("]'"));

  results::CellResult result = with_tests("f");
  result.outcome.tests = {{"a.py::T", "t[it's]", TestCase::Result::failed}};
  EXPECT_THAT(command(result), EndsWith(R"( --test 'a.py::T::t[it'\''s]')"));
  result.outcome.problems.push_back({ProblemKind::runner_failed});
  EXPECT_THAT(command(result), EndsWith("[a=1]'"));
  result = with_tests("f");
  result.lists_tests = false;
  EXPECT_THAT(command(result), EndsWith("[a=1]'"));
}

}  // namespace
}  // namespace gauntlet::test
