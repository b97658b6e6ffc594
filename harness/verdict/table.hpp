#pragma once

// The one table that turns problems into a status.

#include <span>

#include "model/problem.hpp"

namespace gauntlet::verdict {

struct Row {
  ProblemKind kind;
  Status status;        // unless the problem is excused
  bool retry_excuses;   // a later retry that shows it to be gone
  bool expect_excuses;  // an `expect` rule that describes it
};

const Row& row_of(ProblemKind kind);

// Higher is worse.
int severity(Status status);

// What the problem alone would make of its cell.
Status status_of(const Problem& problem);

// The worst that any of them gives. A cell passes only if it has none.
Status status_of(std::span<const Problem> problems);

// Which of two problems should be reported first.
bool is_graver(const Problem& one, const Problem& other);

}  // namespace gauntlet::verdict
