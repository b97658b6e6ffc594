#include "verdict/attempts.hpp"

#include <gmock/gmock.h>

namespace gauntlet::verdict {
namespace {

using Script = std::vector<std::optional<Cause>>;
constexpr auto pass = std::nullopt;

// Plays these outcomes, all of which must be asked for, and gives the status and cause.
std::string verdict(Suite suite, const Script& script, int repeat = 1, bool in_used_worker = false) {
  const Job job{make_cell("suite", {scalar_axis("n", "1")}), std::make_shared<const Suite>(std::move(suite))};
  Attempts attempts(job, repeat);
  for (std::size_t at = 0; at < script.size(); ++at) {
    Outcome outcome{.status = script[at] ? Status::failed : Status::passed, .cause = script[at]};
    const bool wants_more =
        attempts.add(outcome, std::vector<std::string>(in_used_worker && at == 0 ? 1 : 0, "earlier"));
    EXPECT_EQ(wants_more, at + 1 < script.size()) << "after attempt " << at + 1;
  }
  const Outcome result = std::move(attempts).result();
  return std::string(name_of(result.status)) +
         (result.cause ? " " + std::string(name_of(*result.cause)) : "");
}

TEST(Attempts, RetryUpToTheLimit) {
  EXPECT_EQ(verdict({.retries = 2}, {pass}), "passed");
  EXPECT_EQ(verdict({.retries = 2}, {Cause::crash, Cause::timeout, pass}), "flaky crash");
  EXPECT_EQ(verdict({.retries = 1}, {Cause::crash, Cause::timeout}), "failed crash");
}

TEST(Attempts, NeverRetryAWrongResultOrAHardwareFaultAway) {
  EXPECT_EQ(verdict({.retries = 3}, {Cause::wrong_result}), "failed wrong-result");
  EXPECT_EQ(verdict({.retries = 3}, {Cause::crash, Cause::hardware_fault}), "failed hardware-fault");
}

TEST(Attempts, DoNotCountAFreshWorkerAsARetry) {
  EXPECT_EQ(verdict({.retries = 3}, {Cause::crash, pass}, 1, true), "failed crash");
  EXPECT_EQ(verdict({.retries = 1}, {Cause::crash, Cause::crash, pass}, 1, true), "flaky crash");
}

TEST(Attempts, FailOnAnyFailedRepeat) {
  EXPECT_EQ(verdict({.retries = 3}, {pass, Cause::crash, pass}, 3), "failed crash");
  EXPECT_EQ(verdict({}, {pass, pass}, 2), "passed");
}

TEST(Attempts, ExpectOnlyTheCauseThatARuleNames) {
  const Suite known{.retries = 1, .expectations = {{Condition::parse("n=1"), Cause::crash}}};
  EXPECT_EQ(verdict(known, {Cause::crash}), "xfailed crash");
  EXPECT_EQ(verdict(known, {pass}), "xpassed");
  EXPECT_EQ(verdict(known, {Cause::timeout, Cause::crash}), "failed timeout");
  EXPECT_EQ(verdict(known, {Cause::crash, Cause::timeout}, 2), "failed timeout");
  EXPECT_EQ(verdict({.expectations = {{Condition::parse("n=2"), Cause::crash}}}, {Cause::crash}),
            "failed crash");
  EXPECT_EQ(verdict({.expectations = {{.intermittent = true}}}, {pass}), "passed");
  EXPECT_EQ(verdict({.expectations = {{}}}, {Cause::hardware_fault}), "failed hardware-fault");
}

TEST(Attempts, AreNoPassWhenTheRunEndsBeforeTheLastRepeat) {
  const Job job{{}, std::make_shared<const Suite>()};
  Attempts attempts(job, 3);
  attempts.add({.status = Status::passed});
  EXPECT_EQ(std::move(attempts).result().status, Status::cancelled);
}

}  // namespace
}  // namespace gauntlet::verdict
