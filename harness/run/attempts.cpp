#include "run/attempts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/text.hpp"
#include "run/requirements.hpp"

namespace gauntlet {
namespace {

std::string cells_text(const std::vector<std::string>& ids) {
  constexpr std::size_t most_named = 3;
  if (ids.size() <= most_named) return join(ids);
  return fmt::format("{} and then {}", counted(ids.size() - most_named, "cell"),
                     join(std::vector(ids.end() - most_named, ids.end())));
}

// That such a thing happens only sometimes makes it worse, not better.
bool is_never_retried(const Outcome& outcome) {
  return outcome.cause == Cause::wrong_result || outcome.cause == Cause::hardware_fault;
}

bool applies(const Expectation& rule, const Cell& cell) {
  return !rule.when || rule.when->holds(cell);
}

std::string in_brackets(const std::string& reason) {
  return reason.empty() ? "" : " (" + reason + ")";
}

}  // namespace

const Expectation* Attempts::expectation_of(const Outcome& failure) const {
  const auto& rules = job_->suite->expectations;
  const auto found = std::ranges::find_if(rules, [&](const Expectation& rule) {
    return applies(rule, job_->cell) &&
           (rule.cause ? rule.cause == failure.cause : failure.cause != Cause::hardware_fault);
  });
  return failure.status == Status::failed && found != rules.end() ? &*found : nullptr;
}

bool Attempts::add(Outcome outcome, std::vector<std::string> ran_before) {
  apply_requirements(*job_, outcome);
  const Outcome& last = outcomes_.emplace_back(std::move(outcome));
  if (last.cause == Cause::hardware_fault) return false;  // its GPU may be in quarantine
  if (repeat_ > 1) return count() < repeat_ && was_tested(last.status);
  if (last.status != Status::failed || expectation_of(last) != nullptr) return false;
  if (count() == 1 && !ran_before.empty()) {
    ran_before_ = std::move(ran_before);
    return true;
  }
  const int retries_used = count() - (ran_before_.empty() ? 1 : 2);
  return retries_used < job_->suite->retries && std::ranges::none_of(outcomes_, is_never_retried);
}

bool Attempts::has_failed() const {
  return std::ranges::any_of(outcomes_, fails_the_run, &Outcome::status);
}

Outcome Attempts::sum_of_several() {
  const auto failures = std::ranges::count(outcomes_, Status::failed, &Outcome::status);
  auto telling = std::ranges::find_if(outcomes_, is_never_retried);
  if (telling == outcomes_.end()) {
    telling = std::ranges::find_if(outcomes_, [&](const Outcome& one) {
      return fails_the_run(one.status) && expectation_of(one) == nullptr;
    });
  }
  if (telling == outcomes_.end()) telling = std::ranges::find(outcomes_, Status::failed, &Outcome::status);
  Outcome result = telling != outcomes_.end() ? *telling : outcomes_.back();

  const bool ends_well = repeat_ == 1 && outcomes_.back().status == Status::passed;
  if (repeat_ > 1 && failures > 0) {
    result.reason = fmt::format("failed {} of {} runs: {}", failures, count(), result.reason);
  } else if (ends_well && count() == 2 && !ran_before_.empty()) {
    result.reason +=
        "; it passed in a fresh worker, so it may depend on what ran before it: " + cells_text(ran_before_);
    result.ran_before = std::move(ran_before_);
  } else if (ends_well) {
    const Outcome failure = std::exchange(result, outcomes_.back());
    result.conclude(Status::flaky, fmt::format("passed at attempt {}, after: {}", count(), failure.reason));
    result.cause = failure.cause;
  }
  result.seconds = 0;
  for (const Outcome& outcome : outcomes_) {
    result.attempts.push_back({outcome.status, outcome.cause, outcome.reason, outcome.seconds, outcome.log});
    result.seconds += outcome.seconds;
  }
  return result;
}

void Attempts::apply_expectations(Outcome& result) const {
  // The result is an expected failure only if no attempt failed in another way.
  if (const Expectation* rule = expectation_of(result)) {
    result.status = Status::xfailed;
    result.reason = fmt::format("failed as expected{}: {}", in_brackets(rule->reason), result.reason);
  }
  for (const Expectation& rule : job_->suite->expectations) {
    const bool passed = result.status == Status::passed || result.status == Status::flaky;
    if (!passed || rule.intermittent || !applies(rule, job_->cell)) continue;
    result.conclude(
        Status::xpassed,
        fmt::format("it passed, but is expected to fail{}; remove the rule, or mark it intermittent",
                    in_brackets(rule.reason)));
  }
}

Outcome Attempts::result() && {
  Outcome result = count() == 1 ? std::move(outcomes_.front()) : sum_of_several();
  if (result.status == Status::passed && count() < repeat_) {
    result.conclude(Status::cancelled,
                    fmt::format("the run ended after {} of its {} repeats", count(), repeat_));
  }
  apply_expectations(result);
  return result;
}

}  // namespace gauntlet
