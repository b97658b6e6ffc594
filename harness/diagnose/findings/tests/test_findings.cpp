#include "diagnose/findings/tests/test_findings.hpp"

#include <fmt/format.h>

#include <map>
#include <ranges>

#include "diagnose/findings/tests/test_conditions.hpp"
#include "diagnose/logs/traceback.hpp"
#include "model/text.hpp"

namespace gauntlet::diagnose {
namespace {

constexpr std::size_t most_test_findings = 24;
constexpr std::size_t most_ids_in_a_finding = 1000;
constexpr std::size_t most_example_tests = 3;

// Beyond the largest, conditions go together by their cause alone.
std::vector<TestCondition> bounded_conditions(std::vector<TestCondition> all) {
  std::multimap<std::size_t, TestCondition*, std::greater<>> by_size;
  for (TestCondition& condition : all) {
    std::size_t failures = 0;
    for (const AlikeTests* member : condition.members) failures += member->failures;
    by_size.emplace(failures, &condition);
  }
  std::vector<TestCondition> kept;
  std::map<Cause, TestCondition> rest;
  for (TestCondition* condition : by_size | std::views::values) {
    if (kept.size() < most_test_findings && condition->kind != TestCondition::Kind::not_sought) {
      kept.push_back(std::move(*condition));
      continue;
    }
    const auto [entry, is_new] = rest.try_emplace(condition->members.front()->cause, *condition);
    if (is_new) continue;
    TestCondition& others = entry->second;
    others.kind = TestCondition::Kind::not_sought;
    others.finding = {};
    others.failed |= condition->failed;
    others.members.insert(others.members.end(), condition->members.begin(), condition->members.end());
  }
  for (TestCondition& others : rest | std::views::values) kept.push_back(std::move(others));
  return kept;
}

// What follows "fails" or "fail".
std::string condition_text(const TestCondition& condition, bool is_one_test) {
  const std::string cells = counted(condition.failed.count(), "cell");
  switch (condition.kind) {
    case TestCondition::Kind::found:
      return condition.finding.text.substr(std::string_view("fails ").size());
    case TestCondition::Kind::everywhere:
      return fmt::format("in every cell that ran {}", is_one_test ? "it" : "them");
    case TestCondition::Kind::no_pass:
      return fmt::format("in {}; no clean pass shows what that depends on", cells);
    case TestCondition::Kind::no_pattern:
      return fmt::format("in {}; no pattern found", cells);
    case TestCondition::Kind::not_sought:
      break;
  }
  return fmt::format("in {}, in too many ways to list", cells);
}

void add_test_ids(const TestCondition& condition, const FailedTests& tests, Finding& finding) {
  std::vector<bool> is_counted(tests.ids.size());
  for (const AlikeTests* member : condition.members) {
    for (const std::uint32_t test : member->tests) {
      if (is_counted[test]) continue;
      is_counted[test] = true;
      if (++finding.test_count > most_ids_in_a_finding) continue;
      finding.tests.push_back(tests.ids[test]);
      if (finding.test_count <= most_example_tests &&
          std::ranges::binary_search(tests.rows.items(member->failed), condition.example_row))
        finding.example_tests.push_back(tests.ids[test]);
    }
  }
  if (finding.test_count > most_example_tests) finding.example_tests.resize(1);
}

// From the failure of its first test.
void describe_example(const TestCase& test, const Outcome& outcome, const TestCondition& condition,
                      Finding& finding) {
  const bool is_one_test = finding.test_count == 1;
  finding.text = fmt::format("`{}` {} {}", one_line(test.name, 200),
                             is_one_test ? "fails" : fmt::format("and {} more fail", finding.test_count - 1),
                             condition_text(condition, is_one_test));
  finding.evidence = error_line(test);
  finding.advice = test.diagnosis ? test.diagnosis->advice : "";
  // Results of 0.2.0 have advice only for the cell.
  if (finding.advice.empty() && outcome.cause == finding.cause && outcome.evidence == finding.evidence)
    finding.advice = outcome.advice;
  finding.file = test.file;
  finding.line = test.line;
}

}  // namespace

std::vector<Finding> explain_tests(const std::vector<Observation>& rows, ObservedVersions versions) {
  const FailedTests tests = find_failed_tests(rows);
  if (tests.groups.empty()) return {};
  const std::vector<TestCondition> conditions =
      bounded_conditions(find_test_conditions(rows, tests, versions));
  std::vector<Finding> findings;
  std::map<std::size_t, std::multimap<std::string, std::size_t>> examples_in_row;
  for (const TestCondition& condition : conditions) {
    Finding finding = condition.finding;
    finding.cause = condition.members.front()->cause;
    finding.suite = rows.front().cell->suite;
    for (const std::size_t row : condition.failed.rows()) finding.cell_ids.push_back(rows[row].cell->id);
    finding.example_cell = rows[condition.example_row].cell->id;
    add_test_ids(condition, tests, finding);
    examples_in_row[condition.example_row].emplace(finding.tests.front(), findings.size());
    findings.push_back(std::move(finding));
  }
  // Texts are large, so none was kept. Each row is read once more for all the examples in it.
  for (auto& [row, wanted] : examples_in_row) {
    const Outcome& outcome = *rows[row].outcome;
    outcome.tests.for_each_failure([&, &examples = wanted](const TestCase& test) {
      const Cause cause = test.diagnosis ? test.diagnosis->cause : Cause::test_failure;
      for (auto [one, end] = examples.equal_range(test.id()); one != end; ++one) {
        Finding& finding = findings[one->second];
        if (test.excuse == Excuse::none && cause == finding.cause)
          describe_example(test, outcome, conditions[one->second], finding);
      }
    });
  }
  return findings;
}

}  // namespace gauntlet::diagnose
