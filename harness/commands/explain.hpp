#pragma once

#include "commands/planning.hpp"
#include "commands/runner.hpp"

namespace gauntlet::commands {

// `run --explain`: while the results fit several explanations, runs cells of the matrix that tell them
// apart, and adds them to the record.
void run_deciding_cells(Runner& runner, engine::JobOptions options, Selector& selector, const Plan& plan,
                        results::RunRecord& record);

}  // namespace gauntlet::commands
