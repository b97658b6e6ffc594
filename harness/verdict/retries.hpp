#pragma once

// What a cell's several attempts mean for each other.

#include <optional>
#include <span>

#include "verdict/attempt.hpp"

namespace gauntlet::verdict {

// What, beside the job, decides how often a cell is run.
struct Repetition {
  int repeat = 1;                         // above 1 it is run that often, and nothing is retried
  std::vector<std::string> ran_before{};  // the cells that had used the workers of its first attempt
};

// The problems of all the attempts, each with its excuse, if it has one.
std::vector<Problem> excused_problems(const Job& job, std::span<const Attempt> attempts);

// What the cell should be run again for, on the same GPUs; nothing if it is done.
std::optional<Purpose> next_attempt(const Job& job, std::span<const Attempt> attempts,
                                    const Repetition& repetition);

// The tests of the last attempt that has any, with the failures of the others and their excuses worked in.
TestList tests_of(std::span<const Attempt> attempts, std::span<const Problem> problems);

}  // namespace gauntlet::verdict
