#pragma once

// What a suite's commands have in common: `run`, `setup`, `probe` and `cleanup`.

#include "node/cell_environment.hpp"
#include "process/run_process.hpp"

namespace gauntlet::node {

// Adds the cell's axes and its toolkit to what every child gets.
CellEnvironment command_environment(const Task& task, const CellFolders& folders);

Command filled_command(const Task& task, Command command, const CellFolders& folders);

// The output goes to the task's log, and to `also` if that is set.
process::Ending run_command(const Task& task, const Command& command, const CellFolders& folders,
                            const process::Environment& environment, const process::RunLimits& limits,
                            const process::OutputSink& also = {});

}  // namespace gauntlet::node
