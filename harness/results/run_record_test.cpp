#include "results/test_records.hpp"

namespace gauntlet::test {
namespace {

int exit_beside_a_pass(Status status) {
  return results::verdict_of(run_of({result_of("a=1"), result_of("a=2", status)})).exit_code;
}

TEST(Verdict, EachStatusHasItsExitCode) {
  for (const Status status : {Status::passed, Status::flaky, Status::xfailed, Status::unsupported})
    EXPECT_EQ(exit_beside_a_pass(status), 0) << name_of(status);
  for (const Status status : {Status::failed, Status::xpassed, Status::error})
    EXPECT_EQ(exit_beside_a_pass(status), 1) << name_of(status);
  for (const Status status : {Status::unavailable, Status::cancelled})
    EXPECT_EQ(exit_beside_a_pass(status), 3) << name_of(status);
}

TEST(Verdict, AFailureWinsOverAGap) {
  EXPECT_EQ(
      results::verdict_of(run_of({result_of("a=1", Status::cancelled), result_of("a=2", Status::failed)}))
          .exit_code,
      1);
}

TEST(Verdict, UnavailableCellsMayBeAllowedUnlessNothingRan) {
  results::CellResult allowed = result_of("a=2", Status::unavailable);
  allowed.may_be_unavailable = true;
  EXPECT_EQ(results::verdict_of(run_of({result_of("a=1"), allowed})).exit_code, 0);
  EXPECT_EQ(results::verdict_of(run_of({result_of("a=1", Status::unsupported), allowed})).exit_code, 3);
  EXPECT_EQ(results::verdict_of(run_of({})).exit_code, 3);
}

TEST(Verdict, ARegressionFailsARunThatPassed) {
  results::RunRecord record = run_of({result_of("a=1")});
  record.info.regressions = {"s[a=1] is slower"};
  EXPECT_EQ(results::verdict_of(record).exit_code, 1);
}

}  // namespace
}  // namespace gauntlet::test
