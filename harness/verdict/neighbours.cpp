#include "verdict/neighbours.hpp"

#include <algorithm>

#include "verdict/table.hpp"

namespace gauntlet::verdict {

bool must_run_alone(const Job& job, std::span<const Attempt> attempts) {
  const auto has_failed = [&](std::span<const Attempt> some) {
    return std::ranges::any_of(
        some, [&](const Attempt& one) { return fails_the_run(status_of(excused_problems(job, {&one, 1}))); });
  };
  const Attempt& last = attempts.back();
  // A new start would make these failures vanish, and no neighbour explains them.
  if (has_failed(attempts.first(attempts.size() - 1)) ||
      std::ranges::count(last.problems, ProblemKind::hardware_fault, &Problem::kind) > 0)
    return false;
  const auto lacked_memory = [](const Problem& problem) { return problem.cause == Cause::out_of_memory; };
  const auto is_its_own = [&](const Problem& problem) {
    const bool is_definite = !problem.test.empty() || problem.kind == ProblemKind::wrong_result;
    return is_definite && problem.excuse == Excuse::none && !lacked_memory(problem);
  };
  if (std::ranges::any_of(excused_problems(job, attempts.last(1)), is_its_own)) return false;
  return std::ranges::any_of(last.problems, lacked_memory) ||
         (!last.facts.metrics.empty() && !has_failed(attempts.last(1)));
}

}  // namespace gauntlet::verdict
