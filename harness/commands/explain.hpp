#pragma once

#include "commands/planning.hpp"
#include "engine/engine.hpp"

namespace gauntlet::commands {

// `run --explain`: while the results fit several explanations, runs cells of the matrix that tell them
// apart, and adds them to the record.
void run_deciding_cells(const engine::RunContext& context, Selector& selector, const Plan& plan,
                        results::RunRecord& record);

}  // namespace gauntlet::commands
