// How a suite's own command ended, and what its test reports say.

#include <fmt/format.h>

#include "model/placeholders.hpp"
#include "model/text.hpp"
#include "verdict/checks/checks.hpp"

namespace gauntlet::verdict {
namespace {

// The codes by which runners say that tests failed: most of them, make, CTest, Catch2, xargs, nextest and
// cargo. Mocha and older Catch2s give the number of failures.
bool is_explained_by_failed_tests(int exit_code, std::size_t failures) {
  constexpr std::array codes{1, 2, 8, 42, 100, 101, 123};
  return std::ranges::count(codes, exit_code) > 0 || static_cast<std::size_t>(exit_code) == failures;
}

void check_exit_code(const Evidence& evidence, Problems& problems) {
  const auto& [kind, code, text, waits_for_peers] = evidence.end;
  const TestReports& reports = evidence.reports;
  if (const std::size_t failures = reports.tests.counts().failures(); failures > 0) {
    if (is_explained_by_failed_tests(code, failures)) return;
    problems.push_back(
        {ProblemKind::runner_failed, text + ", which failed tests do not explain", Cause::test_failure});
    return;
  }
  if (!reports.runner_errors.empty()) return;

  constexpr int cannot_execute = 126;
  constexpr int not_found = 127;
  const bool was_not_found = (code == cannot_execute || code == not_found) && reports.files == 0 &&
                             evidence.log_error.cause == Cause::test_failure;
  const bool nothing_ran = was_not_found || has_no_test_that_ran(reports);
  Problem& problem = problems.emplace_back(
      failure(nothing_ran ? ProblemKind::nothing_ran : ProblemKind::run_failed, text, evidence.log_error));
  if (nothing_ran && problem.cause == Cause::test_failure) problem.detail = name_of(ProblemKind::nothing_ran);
}

std::string why_no_test_ran(const TestReports& reports) {
  if (reports.files == 0) return "the test runner ran no test: " + reports.no_test_line;
  if (reports.tests.empty()) return "the command's report lists no test";
  std::string why;
  reports.tests.for_each([&](TestCase& test) {
    if (why.empty()) why = std::move(test.message);
  });
  return fmt::format("all of its tests were skipped ({}){}{}", reports.tests.counts().skipped,
                     why.empty() ? "" : ": ", why);
}

Problem failure_of(ProblemKind kind, const TestCase& test) {
  const Diagnosis diagnosis = test.diagnosis.value_or(Diagnosis{});
  Problem problem = failure(kind, {}, diagnosis);
  problem.text = diagnosis.evidence.empty() ? test.name : test.name + ": " + diagnosis.evidence;
  return problem;
}

}  // namespace

void check_command(const PartView& part, Problems& problems) {
  if (part.job.needs->kernel) return;
  const Evidence& evidence = part.evidence();
  const TaskEnd& end = evidence.end;
  if (end.kind == TaskEnd::Kind::timed_out || end.kind == TaskEnd::Kind::crashed) {
    const Cause cause = end.kind == TaskEnd::Kind::crashed ? Cause::crash : Cause::timeout;
    // The log holds the errors of the tests that failed, and a rule for one of those must not cover this.
    const bool log_is_its_own =
        evidence.reports.tests.counts().failures() == 0 || evidence.log_error.cause == Cause::hardware_fault;
    problems.push_back(failure_by_log(ProblemKind::run_failed, end.text,
                                      log_is_its_own ? evidence.log_error : Diagnosis{}, cause));
  } else if (end.kind == TaskEnd::Kind::exited && end.exit_code != 0) {
    check_exit_code(evidence, problems);
    if (part.job.suite->failed_tests_skip_work && evidence.reports.tests.counts().failures() > 0) {
      problems.push_back({.kind = ProblemKind::cut_short,
                          .text = "the failed tests ended the script before its later commands",
                          .advice = "Put `|| true` after the test runner. Its report still fails the cell."});
    }
  } else if (end.kind == TaskEnd::Kind::answered) {
    problems.push_back({ProblemKind::harness_error, "workers answered for a command"});
  }
}

void add_reported_failures(const TestReports& reports, Problems& problems) {
  reports.tests.for_each_failure([&](const TestCase& test) {
    problems.emplace_back(failure_of(ProblemKind::test_failed, test)).test = test.id();
  });
  for (const TestCase& error : reports.runner_errors) {
    Problem& problem = problems.emplace_back(failure_of(ProblemKind::runner_failed, error));
    problem.text.insert(0, "the test runner failed outside any test, at ");
  }
}

void check_reports(const PartView& part, Problems& problems) {
  const Evidence& evidence = part.evidence();
  const TestReports& reports = evidence.reports;
  if (!ran_to_its_end(evidence)) return;

  add_reported_failures(reports, problems);
  for (const std::string& why : reports.unreadable) problems.push_back({ProblemKind::report_unreadable, why});
  for (const std::string& name : reports.named_but_missing) {
    problems.push_back(
        {.kind = ProblemKind::report_missing,
         .text = fmt::format("the command names the report {}, but did not write it", name),
         .advice = "If it need not always be written, list the reports that must be under `results`."});
  }

  if (has_no_test_that_ran(reports)) {
    problems.push_back({ProblemKind::no_test_ran, why_no_test_ran(reports)});
  }
  const bool has_stopped = part.job.suite->stops_at_first_failure && reports.tests.counts().failures() > 0;
  if ((reports.is_cut_short || has_stopped) && !has_no_test_that_ran(reports))
    problems.push_back({ProblemKind::cut_short, "the test runner quit before it had run all of its tests"});
}

void check_results_patterns(const Job& job, std::span<const Evidence> parts, Problems& problems) {
  if (!std::ranges::all_of(parts, ran_to_its_end)) return;
  for (std::size_t at = 0; at < job.suite->results.size(); ++at) {
    const auto has_match = [&](const Evidence& part) { return part.reports.results_matched.contains(at); };
    if (std::ranges::any_of(parts, has_match)) continue;
    const std::string pattern =
        fill_placeholders(job.suite->results[at], job.cell.axes, {"${{ cell.dir }}", "${{ setup.dir }}"});
    problems.push_back(
        {ProblemKind::report_missing, fmt::format("the command wrote no report that matches {}", pattern)});
  }
}

}  // namespace gauntlet::verdict
