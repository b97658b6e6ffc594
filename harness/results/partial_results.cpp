#include "results/partial_results.hpp"

#include "results/run_record.hpp"

namespace gauntlet::results {
namespace {

// The predicate gets each of the tests, and what became of it in the other list.
bool holds_for_each_test(const TestList& tests, const TestList& others, const auto& predicate) {
  const TestsById by_id(others);
  bool holds = true;
  tests.for_each([&](const TestCase& test) { holds = holds && predicate(test, by_id.of(test.id())); });
  return holds;
}

bool has_a_result(const TestCounts& counts) {
  return counts.total() > counts.not_run;
}

}  // namespace

bool has_all_tests_of(const Outcome& later, const Outcome& earlier) {
  return holds_for_each_test(earlier.tests, later.tests,
                             [](const TestCase&, const TestCounts& now) { return has_a_result(now); });
}

bool differ_in_a_test(const Outcome& one, const Outcome& other) {
  return !holds_for_each_test(one.tests, other.tests, [](const TestCase& test, const TestCounts& there) {
    if (there.ran() == 0) return true;
    if (test.is_failure()) return there.failures() > 0;
    return test.result != TestCase::Result::passed || there.passed > 0;
  });
}

bool mends_all_of(const Outcome& later, const Outcome& earlier) {
  return failed_only_tests(earlier) &&
         holds_for_each_test(earlier.tests, later.tests, [](const TestCase& test, const TestCounts& now) {
           return !test.is_failure() || (now.passed > 0 && now.failures() == 0);
         });
}

bool completes(const Outcome& later, const Outcome& stopped) {
  const bool was_only_stopped = std::ranges::all_of(stopped.problems, [](const Problem& problem) {
    return problem.kind == ProblemKind::not_finished || problem.kind == ProblemKind::cut_short;
  });
  return was_only_stopped && stopped.tests.counts().not_run > 0 && !stopped.is_partial() &&
         holds_for_each_test(stopped.tests, later.tests, [](const TestCase& test, const TestCounts& now) {
           return has_a_result(now) || (test.result != TestCase::Result::not_run && !test.is_failure());
         });
}

void take_other_tests(Outcome& later, const Outcome& stopped) {
  TestList::Builder others;
  const TestsById own(later.tests);
  stopped.tests.for_each([&](TestCase& test) {
    if (own.of(test.id()).total() == 0) others.add(std::move(test));
  });
  const TestList taken = std::move(others).finish();
  later.tests_left_out -= std::min(later.tests_left_out, taken.counts().total());
  later.tests.append(taken);
}

}  // namespace gauntlet::results
