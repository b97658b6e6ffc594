#include "run/attempts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"

namespace gauntlet {
namespace {

std::string cells_text(const std::vector<std::string>& ids) {
  constexpr std::size_t most_named = 3;
  if (ids.size() <= most_named) return join(ids);
  return fmt::format("{} and then {}", counted(ids.size() - most_named, "cell"),
                     join(std::vector(ids.end() - most_named, ids.end())));
}

}  // namespace

bool Attempts::add(Outcome outcome, std::vector<std::string> ran_before) {
  const bool needs_fresh_worker =
      outcomes_.empty() && outcome.status == Status::failed && !ran_before.empty();
  if (needs_fresh_worker) ran_before_ = std::move(ran_before);
  outcomes_.push_back(std::move(outcome));
  return needs_fresh_worker;
}

bool Attempts::has_failed() const {
  return std::ranges::any_of(outcomes_, fails_the_run, &Outcome::status);
}

Outcome Attempts::result() && {
  if (outcomes_.size() == 1) return std::move(outcomes_.front());
  Outcome result = outcomes_.front();
  result.seconds = 0;
  for (const Outcome& outcome : outcomes_) {
    result.attempts.push_back({outcome.status, outcome.cause, outcome.reason, outcome.seconds, outcome.log});
    result.seconds += outcome.seconds;
  }
  if (outcomes_[1].status == Status::passed) {
    result.reason +=
        "; it passed in a fresh worker, so it may depend on what ran before it: " + cells_text(ran_before_);
    result.ran_before = std::move(ran_before_);
  }
  return result;
}

}  // namespace gauntlet
