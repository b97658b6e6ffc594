#include "verdict/later_run.hpp"

#include <fmt/format.h>

namespace gauntlet::verdict {
namespace {

std::string first_id_that(const TestsById& tests, const auto& predicate) {
  std::string first;
  tests.list().for_each([&](const TestCase& test) {
    if (first.empty() && predicate(test.id())) first = test.id();
  });
  return first;
}

bool requires_passes(const Job& job) {
  return std::ranges::any_of(job.suite->test_requirements, [&](const TestRequirement& rule) {
    return !rule.when || rule.when->holds(job.cell);
  });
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

  // After a crash, a hang or a GPU error nothing says which test it was, so any new skip may be that one.
  if (problem.kind != ProblemKind::run_failed || problem.cause == Cause::test_failure || requires_passes(job))
    return {};
  const std::string skipped = first_id_that(
      later, [&](const std::string& id) { return later.of(id).skipped > earlier.of(id).skipped; });
  if (skipped.empty()) return {};
  return fmt::format(
      "skipped {}, which may be the test that broke (if such skips are normal, set `min_passed`)", skipped);
}

}  // namespace gauntlet::verdict
