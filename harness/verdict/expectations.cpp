#include "verdict/expectations.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "verdict/table.hpp"

namespace gauntlet::verdict {
namespace {

Problem unexpected_pass(const Expectation& rule, const std::string& test) {
  return {
      .kind = ProblemKind::unexpected_pass,
      .text = fmt::format("{} passed, but is expected to fail{}; remove the rule, or mark it intermittent",
                          test.empty() ? "it" : test, reason_in_brackets(&rule)),
      .test = test};
}

}  // namespace

std::vector<Expectation> expectations_of(const Job& job) {
  std::vector<Expectation> rules;
  for (const Expectation& rule : job.suite->expectations) {
    if (applies_to(rule, job)) rules.push_back(rule);
  }
  return rules;
}

bool is_vague(const Expectation& rule) {
  return rule.test.empty() && rule.cause.value_or(Cause::test_failure) == Cause::test_failure;
}

const Expectation* rule_for(const Problem& problem, std::span<const Expectation> rules, bool reports_tests) {
  if (!row_of(problem.kind).expect_excuses) return nullptr;
  const auto found = std::ranges::find_if(rules, [&](const Expectation& rule) {
    if (reports_tests && is_vague(rule)) return false;
    if (rule.cause ? rule.cause != problem.cause : problem.cause == Cause::hardware_fault) return false;
    return rule.test.empty() || (!problem.test.empty() && matches_glob(rule.test, problem.test));
  });
  return found == rules.end() ? nullptr : &*found;
}

void add_passes_of_expected_tests(std::span<const Expectation> rules, Outcome& outcome) {
  for (const Expectation& rule : rules) {
    const bool may_be_left_out = outcome.is_partial() && rule.test.find_first_of("*?") != std::string::npos;
    if (rule.test.empty() || rule.intermittent || may_be_left_out) continue;
    std::string first_pass;
    bool has_failed = false;
    outcome.tests.for_each([&](const TestCase& test) {
      if (test.result == TestCase::Result::skipped || !matches_glob(rule.test, test.id())) return;
      has_failed = has_failed || test.is_failure();
      if (first_pass.empty()) first_pass = test.id();
    });
    if (!has_failed && !first_pass.empty()) outcome.problems.push_back(unexpected_pass(rule, first_pass));
  }
}

void add_pass_of_expected_cell(std::span<const Expectation> rules, Outcome& outcome) {
  if (outcome.is_partial() || std::ranges::count(outcome.problems, Excuse::expect, &Problem::excuse) > 0)
    return;
  for (const Expectation& rule : rules) {
    if (rule.test.empty() && !rule.intermittent) outcome.problems.push_back(unexpected_pass(rule, {}));
  }
}

std::string reason_in_brackets(const Expectation* rule) {
  return rule == nullptr || rule->reason.empty() ? "" : " (" + rule->reason + ")";
}

}  // namespace gauntlet::verdict
