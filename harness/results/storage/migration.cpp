#include "results/storage/migration.hpp"

#include "model/libraries.hpp"

namespace gauntlet::results {
namespace {

ProblemKind kind_of_old_failure(const RunInfo& info, const CellResult& result) {
  const Outcome& outcome = result.outcome;
  if (outcome.cause == Cause::hardware_fault) {
    if (!outcome.places.empty() || info.settings.required_inventory.empty())
      return ProblemKind::hardware_fault;
    return outcome.detail == "missing" ? ProblemKind::hardware_missing : ProblemKind::hardware_lost;
  }
  if (outcome.detail == "outlier")
    return outcome.cause == Cause::too_slow ? ProblemKind::outlier : ProblemKind::measured_nothing;
  if (outcome.detail == "baseline") return ProblemKind::slower_than_baseline;
  if (outcome.cause == Cause::wrong_result) return ProblemKind::wrong_result;
  return outcome.cause == Cause::too_slow ? ProblemKind::too_slow : ProblemKind::run_failed;
}

ProblemKind kind_of_old_result(const RunInfo& info, const CellResult& result) {
  const Outcome& outcome = result.outcome;
  switch (outcome.status) {
    case Status::unsupported:
      return ProblemKind::impossible;
    case Status::xpassed:
      return ProblemKind::unexpected_pass;
    case Status::error:
      return ProblemKind::harness_error;
    case Status::cancelled:
      return ProblemKind::not_finished;
    case Status::unavailable:
      if (outcome.detail == "quarantined") return ProblemKind::quarantined;
      return outcome.detail == "driver-too-old" ? ProblemKind::driver_too_old : ProblemKind::not_available;
    default:
      return kind_of_old_failure(info, result);
  }
}

void migrate_problems(const RunInfo& info, CellResult& result) {
  Outcome& outcome = result.outcome;
  if (outcome.status == Status::passed || outcome.status == Status::cancelled || !outcome.problems.empty())
    return;
  const Excuse excuse = outcome.status == Status::flaky     ? Excuse::retry
                        : outcome.status == Status::xfailed ? Excuse::expect
                                                            : Excuse::none;
  outcome.problems = {{.kind = kind_of_old_result(info, result),
                       .text = outcome.reason,
                       .cause = outcome.cause,
                       .excuse = excuse}};
  if (outcome.tests.counts().failed == 0) return;
  TestList::Builder tests;
  outcome.tests.for_each([&](TestCase& test) {
    if (test.is_failure() && excuse == Excuse::expect) test.excuse = excuse;
    // A file that pytest could not import was listed as a test.
    test.is_placeholder = test.is_failure() && test.message == "collection failure";
    if (test.is_placeholder && outcome.problems[0].kind == ProblemKind::run_failed && excuse == Excuse::none)
      outcome.problems[0].kind = ProblemKind::runner_failed;
    tests.add(std::move(test));
  });
  outcome.tests = std::move(tests).finish();
}

// 0.2.0 listed the toolkit that a command was given as observed, and that cannot be told from a probe's word.
// The version in a run's header is no guide, but any later result that went unwatched has a problem.
void migrate_cuda(const RunInfo& info, CellResult& result) {
  Outcome& outcome = result.outcome;
  if (!outcome.problems.empty() || !was_not_watched(info, result)) return;
  if (const auto cuda = outcome.observed.extract("cuda"))
    add_to_list(outcome.declared["cuda"], cuda.mapped());
}

}  // namespace

void migrate_settings(RunInfo& info) {
  info.settings.share_gpus = info.reproduce.find(" --share-gpus") != std::string::npos;
}

void migrate_result(const RunInfo& info, CellResult& result) {
  migrate_cuda(info, result);
  migrate_problems(info, result);
}

}  // namespace gauntlet::results
