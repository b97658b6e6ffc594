#include "verdict/retries.hpp"

#include <map>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "verdict/expectations.hpp"
#include "verdict/table.hpp"

namespace gauntlet::verdict {
namespace {

using TestIds = std::unordered_set<std::string>;

// Where several ranks report a test, one failure outweighs their passes.
void add_passed_tests(const TestList& tests, const TestIds& wanted, TestIds& passed) {
  TestIds failed;
  tests.for_each_failure([&](const TestCase& test) { failed.insert(test.id()); });
  tests.for_each([&](const TestCase& test) {
    if (test.result != TestCase::Result::passed) return;
    if (std::string id = test.id(); wanted.contains(id) && !failed.contains(id)) passed.insert(std::move(id));
  });
}

bool has_hardware_fault(const Attempt& attempt) {
  return std::ranges::count(attempt.problems, ProblemKind::hardware_fault, &Problem::kind) > 0;
}

// A test that is not excused in one attempt is not excused, whatever became of it in others.
std::unordered_map<std::string_view, Excuse> excuses_by_test(std::span<const Problem> problems) {
  std::unordered_map<std::string_view, const Problem*> gravest;
  for (const Problem& problem : problems) {
    if (problem.test.empty()) continue;
    const Problem*& known = gravest[problem.test];
    if (known == nullptr || is_graver(problem, *known)) known = &problem;
  }
  std::unordered_map<std::string_view, Excuse> excuses;
  for (const auto& [id, problem] : gravest) excuses.emplace(id, problem->excuse);
  return excuses;
}

}  // namespace

std::vector<Problem> excused_problems(const Job& job, std::span<const Attempt> attempts) {
  const std::vector<Expectation> rules = expectations_of(job);
  const bool reports_tests = std::ranges::any_of(attempts, &Attempt::reports_tests);
  std::vector<std::vector<Problem>> of_attempts;
  TestIds failed_tests;
  for (const Attempt& attempt : attempts) {
    for (Problem& problem : of_attempts.emplace_back(attempt.problems)) {
      problem.attempt = static_cast<int>(of_attempts.size()) - 1;
      problem.excuse = rule_for(problem, rules, reports_tests) != nullptr ? Excuse::expect : Excuse::none;
      if (!problem.test.empty() && attempts.size() > 1) failed_tests.insert(problem.test);
    }
  }

  // From the last attempt back, so that these always speak of later retries.
  TestIds passed_later;
  bool was_clean_later = false;
  for (std::size_t at = attempts.size(); at-- > 0;) {
    std::vector<Problem>& problems = of_attempts[at];
    const auto is_about_a_test = [](const Problem& problem) { return !problem.test.empty(); };
    const bool is_sound =
        attempts[at].purpose == Purpose::retry && std::ranges::all_of(problems, is_about_a_test);
    const bool is_clean = is_sound && std::ranges::count(problems, Excuse::none, &Problem::excuse) == 0;
    for (Problem& problem : problems) {
      const bool is_gone = is_about_a_test(problem) ? passed_later.contains(problem.test) : was_clean_later;
      if (is_gone && problem.excuse == Excuse::none && row_of(problem.kind).retry_excuses)
        problem.excuse = Excuse::retry;
    }
    if (is_sound && !failed_tests.empty())
      add_passed_tests(attempts[at].facts.tests, failed_tests, passed_later);
    was_clean_later = was_clean_later || is_clean;
  }

  std::vector<Problem> all;
  for (std::vector<Problem>& problems : of_attempts) std::ranges::move(problems, std::back_inserter(all));
  return all;
}

std::optional<Purpose> next_attempt(const Job& job, std::span<const Attempt> attempts,
                                    const Repetition& repetition) {
  const Attempt& last = attempts.back();
  if (has_hardware_fault(last)) return std::nullopt;  // its GPU may be in quarantine
  if (repetition.repeat > 1) {
    const bool is_due = std::ssize(attempts) < repetition.repeat && was_tested(status_of(last.problems));
    return is_due ? std::optional(Purpose::repeat) : std::nullopt;
  }
  if (last.problems.empty() && last.purpose != Purpose::retry) return std::nullopt;

  const std::vector<Problem> problems = excused_problems(job, attempts);
  if (status_of(problems) != Status::failed) return std::nullopt;
  if (attempts.size() == 1 && !repetition.ran_before.empty()) return Purpose::fresh_workers;
  const bool can_all_go = std::ranges::all_of(problems, [](const Problem& problem) {
    return problem.excuse != Excuse::none || row_of(problem.kind).retry_excuses;
  });
  const bool is_due =
      can_all_go && std::ranges::count(attempts, Purpose::retry, &Attempt::purpose) < job.suite->retries;
  return is_due ? std::optional(Purpose::retry) : std::nullopt;
}

TestList tests_of(std::span<const Attempt> attempts, std::span<const Problem> problems) {
  const auto with_tests = std::ranges::find_if(attempts | std::views::reverse,
                                               [](const Attempt& one) { return !one.facts.tests.empty(); });
  if (with_tests.base() == attempts.begin()) return {};
  const TestList& last = with_tests->facts.tests;
  const auto excuses = excuses_by_test(problems);
  if (excuses.empty()) return last;

  std::map<std::string, TestCase> earlier_failures;
  for (const Attempt& attempt : attempts.first(&*with_tests - attempts.data()))
    attempt.facts.tests.for_each_failure([&](TestCase& test) { earlier_failures.emplace(test.id(), test); });
  last.for_each_failure([&](const TestCase& test) { earlier_failures.erase(test.id()); });

  TestList::Builder tests;
  const auto add = [&](TestCase& test) {
    const auto excuse = test.is_failure() ? excuses.find(test.id()) : excuses.end();
    if (excuse != excuses.end()) test.excuse = excuse->second;
    if (test.excuse == Excuse::retry) test.result = TestCase::Result::passed;
    tests.add(std::move(test));
  };
  last.for_each([&](TestCase& test) {
    auto earlier = earlier_failures.extract(test.id());
    add(earlier ? earlier.mapped() : test);
  });
  for (auto& [id, test] : earlier_failures) add(test);
  return std::move(tests).finish();
}

}  // namespace gauntlet::verdict
