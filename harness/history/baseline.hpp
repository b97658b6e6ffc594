#pragma once

#include <vector>

#include "results/run_record.hpp"

namespace gauntlet::history {

// `run --baseline`. A cell that got slower fails as such, and other regressions fail the run as a whole.
// A run of `single_cells` does not miss the baseline's other cells. Gives the cells whose status changed.
std::vector<std::size_t> judge_against_baseline(const results::RunRecord& baseline,
                                                results::RunRecord& record, bool single_cells);

}  // namespace gauntlet::history
