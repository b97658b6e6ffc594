#include "verdict/expectations.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gauntlet::verdict {
namespace {

bool applies(const Expectation& rule, const Cell& cell) {
  return !rule.when || rule.when->holds(cell);
}

std::string in_brackets(const std::string& reason) {
  return reason.empty() ? "" : " (" + reason + ")";
}

}  // namespace

const Expectation* expectation_of(const Job& job, const Outcome& outcome) {
  if (outcome.status != Status::failed || outcome.detail == nothing_ran_detail) return nullptr;
  const auto& rules = job.suite->expectations;
  const auto found = std::ranges::find_if(rules, [&](const Expectation& rule) {
    return applies(rule, job.cell) &&
           (rule.cause ? rule.cause == outcome.cause : outcome.cause != Cause::hardware_fault);
  });
  return found != rules.end() ? &*found : nullptr;
}

void apply_expectations(const Job& job, Outcome& outcome) {
  if (const Expectation* rule = expectation_of(job, outcome)) {
    outcome.status = Status::xfailed;
    outcome.reason = fmt::format("failed as expected{}: {}", in_brackets(rule->reason), outcome.reason);
  }
  for (const Expectation& rule : job.suite->expectations) {
    const bool passed = outcome.status == Status::passed || outcome.status == Status::flaky;
    if (!passed || rule.intermittent || !applies(rule, job.cell)) continue;
    outcome.conclude(
        Status::xpassed,
        fmt::format("it passed, but is expected to fail{}; remove the rule, or mark it intermittent",
                    in_brackets(rule.reason)));
  }
}

}  // namespace gauntlet::verdict
