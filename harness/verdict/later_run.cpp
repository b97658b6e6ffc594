#include "verdict/later_run.hpp"

#include <fmt/format.h>

#include <set>

namespace gauntlet::verdict {
namespace {

std::string first_id_that(const TestsById& tests, const auto& predicate) {
  std::string first;
  tests.list().for_each([&](const TestCase& test) {
    if (first.empty() && !test.is_placeholder && predicate(test.id())) first = test.id();
  });
  return first;
}

bool requires_passes(const Job& job) {
  return std::ranges::any_of(job.suite->test_requirements,
                             [&](const TestRequirement& rule) { return applies_to(rule, job); });
}

}  // namespace

std::string why_it_remains(const Job& job, const Problem& problem, const TestsById& earlier,
                           const TestsById& later) {
  if (!problem.test.empty()) {
    // Several ranks or reports may have a test of this id, and a pass of another is not its pass.
    const TestCounts then = earlier.of(problem.test);
    const TestCounts now = later.of(problem.test);
    const bool has_passed = now.failures() == 0 && now.passed > then.passed && now.skipped <= then.skipped;
    return has_passed ? "" : fmt::format("skipped {}, or did not report it", problem.test);
  }

  const std::string left_out = first_id_that(
      earlier, [&](const std::string& id) { return earlier.of(id).ran() > 0 && later.of(id).ran() == 0; });
  if (!left_out.empty()) return "did not run " + left_out;

  if (problem.kind == ProblemKind::cut_short &&
      later.list().counts().ran() <= earlier.list().counts().failures())
    return "ran only the tests that had failed";

  // After a crash, a hang or a GPU error nothing says which test it was, so any new skip may be that one.
  const bool broke_off =
      problem.kind == ProblemKind::run_failed || problem.kind == ProblemKind::runner_failed;
  if (!broke_off || problem.cause == Cause::test_failure || problem.cause == Cause::missing_library ||
      requires_passes(job))
    return {};
  const std::string skipped = first_id_that(
      later, [&](const std::string& id) { return later.of(id).skipped > earlier.of(id).skipped; });
  if (skipped.empty()) return {};
  return fmt::format(
      "skipped {}, which may be the test that broke (if such skips are normal, set `min_passed`)", skipped);
}

std::vector<std::string> tests_owed_after(const TestList& tests, std::span<const std::string> owed) {
  std::set<std::string> ids;
  tests.for_each_failure([&](const TestCase& test) {
    if (test.excuse == Excuse::none && !test.is_placeholder) ids.insert(test.id());
  });
  if (!owed.empty()) {
    const TestsById by_id(tests);
    for (const std::string& id : owed) {
      if (const TestCounts counts = by_id.of(id); counts.ran() == 0 || counts.skipped > 0) ids.insert(id);
    }
  }
  return {ids.begin(), ids.end()};
}

}  // namespace gauntlet::verdict
