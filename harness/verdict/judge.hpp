#pragma once

// The only code that gives a cell its status. It does no I/O.

#include <span>

#include "verdict/retries.hpp"

namespace gauntlet::verdict {

Outcome judge(const Job& job, std::span<const Attempt> attempts, const Repetition& repetition = {});

// For a cell that this problem kept from running.
Outcome judge_without_running(Problem problem);

// Judges again with a problem that only a comparison with other cells or runs can show. The outcome may
// come from a journal. `rules` are the cell's `expect` rules.
void add_comparison(Outcome& outcome, Problem problem, std::span<const Expectation> rules);

// For --rerun-failed: a cell is not mended by skipping or leaving out what failed in the earlier run.
void add_earlier_failures(const Job& job, const Outcome& earlier, Outcome& outcome);

}  // namespace gauntlet::verdict
