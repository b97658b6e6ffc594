#pragma once

#include "commands/planning.hpp"
#include "engine/engine.hpp"

namespace gauntlet {

// `run --explain`: while the results fit several explanations, runs cells of the matrix that tell them
// apart, and adds them to the record.
void run_deciding_cells(const RunContext& context, Selector& selector, const Plan& plan, RunRecord& record);

}  // namespace gauntlet
