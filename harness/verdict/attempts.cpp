#include "verdict/attempts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/text.hpp"
#include "verdict/expectations.hpp"
#include "verdict/requirements.hpp"

namespace gauntlet::verdict {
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

}  // namespace

bool Attempts::add(Outcome outcome, std::vector<std::string> ran_before) {
  apply_requirements(*job_, outcome);
  const Outcome& last = outcomes_.emplace_back(std::move(outcome));
  if (last.cause == Cause::hardware_fault) return false;  // its GPU may be in quarantine
  if (repeat_ > 1) return count() < repeat_ && was_tested(last.status);
  if (last.status != Status::failed || expectation_of(*job_, last) != nullptr) return false;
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
      return fails_the_run(one.status) && expectation_of(*job_, one) == nullptr;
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
    if (repeat_ > 1) keep_worst(result.metrics, outcome.metrics);
  }
  return result;
}

Outcome Attempts::result() && {
  Outcome result = count() == 1 ? std::move(outcomes_.front()) : sum_of_several();
  if (result.status == Status::passed && count() < repeat_) {
    result.conclude(Status::cancelled,
                    fmt::format("the run ended after {} of its {} repeats", count(), repeat_));
  }
  apply_expectations(*job_, result);
  return result;
}

}  // namespace gauntlet::verdict
