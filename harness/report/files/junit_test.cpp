#include "report/files/junit.hpp"

#include <pugixml.hpp>

#include <set>

#include "results/merge.hpp"
#include "results/test_records.hpp"

namespace gauntlet::test {
namespace {

using testing::ElementsAre;

std::vector<std::string> select(const std::string& xml, const char* path) {
  pugi::xml_document document;
  EXPECT_TRUE(document.load_string(xml.c_str()));
  std::vector<std::string> found;
  for (const pugi::xpath_node& one : document.select_nodes(path))
    found.emplace_back(one.attribute() ? one.attribute().value() : one.node().name());
  return found;
}

std::string junit_of(const results::RunRecord& record) {
  std::string xml;
  report::write_junit(record, [&](std::string_view text) { xml += text; });
  return xml;
}

std::vector<std::string> problems_of(const results::RunRecord& record) {
  return select(junit_of(record), "//testcase/*[not(self::system-out)]");
}

results::CellResult with_failed_tests(std::string_view terms, Status status, Excuse excuse = Excuse::none) {
  results::CellResult result = result_of(terms, status);
  result.outcome.tests = {
      {.class_name = "a.B", .name = "same", .result = TestCase::Result::failed, .excuse = excuse},
      {"a.B", "same", TestCase::Result::error}};
  return result;
}

TEST(Junit, ReadsAsRedExactlyWhenTheRunDoes) {
  for (const std::string_view name : status_names) {
    const results::CellResult result = result_of("a=1", *parse_status(name));
    for (const results::RunRecord& record :
         {run_of({result}), run_of({result_of("a=0"), result}), run_of({})}) {
      EXPECT_EQ(select(junit_of(record), "//failure|//error").empty(),
                results::verdict_of(record).exit_code == 0)
          << name;
    }
  }
}

TEST(Junit, RegressionsAreFailures) {
  results::RunRecord record = run_of({result_of("a=1")});
  record.info.regressions = {"s[a=1] is slower"};
  EXPECT_THAT(problems_of(record), ElementsAre("failure"));
}

TEST(Junit, AFailedTestIsRedUnlessItIsItselfExcused) {
  const auto problems = [](Excuse excuse) {
    return problems_of(run_of({with_failed_tests("a=1", Status::failed, excuse)}));
  };
  EXPECT_THAT(problems(Excuse::none), ElementsAre("failure", "failure", "error"));
  EXPECT_THAT(problems(Excuse::expect), ElementsAre("failure", "skipped", "error"));
  EXPECT_THAT(problems(Excuse::retry), ElementsAre("failure", "flakyFailure", "error"));
}

TEST(Junit, AttemptsAreFlakyOrRerunFailures) {
  results::RunRecord record = run_of({result_of("a=1", Status::flaky)});
  record.cells[0].outcome.attempts = {{Status::failed}, {Status::failed}, {Status::passed}};
  EXPECT_THAT(problems_of(record), ElementsAre("flakyFailure", "flakyFailure"));
  record.cells[0].outcome.status = Status::failed;
  EXPECT_THAT(problems_of(record), ElementsAre("failure", "rerunFailure"));
}

TEST(Junit, NamesAreDistinctAndATestsClassIsItsCell) {
  const results::RunRecord failing =
      run_of({with_failed_tests("v=1.0", Status::failed), with_failed_tests("v=1.1", Status::failed)});
  const auto names =
      select(junit_of(results::merge_runs({failing, run_of({result_of("v=1.0")})})), "//testcase/@name");
  EXPECT_EQ(std::set(names.begin(), names.end()).size(), 7);
  EXPECT_EQ(select(junit_of(failing), "//@classname").at(1), "gauntlet.s.s[v=1_0]");
}

TEST(Junit, SplitsBelowTheLimitAndKeepsEveryFailure) {
  results::RunRecord record = run_of({});
  for (int value = 0; value < 100; ++value)
    record.cells.push_back(with_failed_tests("a=" + std::to_string(value), Status::failed));
  std::size_t failures = 0;
  std::vector<std::string> documents;
  report::write_junit_files(record, 5000, [&](std::string_view xml) { documents.emplace_back(xml); });
  for (const std::string& xml : documents) {
    EXPECT_LT(xml.size(), 5000);
    const std::size_t count = select(xml, "//failure").size();
    EXPECT_THAT(select(xml, "//@failures"), testing::Each(std::to_string(count)));
    failures += count;
  }
  EXPECT_EQ(failures, 200);
}

}  // namespace
}  // namespace gauntlet::test
