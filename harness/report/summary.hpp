#pragma once

#include <string>
#include <vector>

#include "results/run_record.hpp"

namespace gauntlet {

// "10 passed, 2 failed".
std::string counts_text(const Verdict& verdict);

// "PASSED", or why not.
std::string verdict_text(const Verdict& verdict);

// For each suite, the axis values that no tested cell has: "collectives: transport=ib, devices=4|8".
std::vector<std::string> values_that_never_ran(const RunRecord& record);

// What a reader must know before trusting the passes.
std::vector<std::string> run_caveats(const RunRecord& record);

// What a run prints at its end. `folder` is where its results are.
std::string closing_summary(const RunRecord& record, const std::string& folder);

}  // namespace gauntlet
