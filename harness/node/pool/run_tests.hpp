#pragma once

#include "model/placeholders.hpp"
#include "node/witness/command_watch.hpp"
#include "process/run_process.hpp"

namespace gauntlet::node {

// Runs the task's share of a cell that has `tests`. Results go to the engine as they come. `watch` is null
// where there is no real GPU, and `prober` is the program that tries a new MPS server, or "".
process::Ending run_tests(const Task& task, NodeWatch* watch, const std::string& prober,
                          const CellFolders& folders, process::Environment environment);

// Reports repeat what the runner has said test by test, unless another command of the script wrote them.
void keep_only_unknown_failures(TestReports& reports);

}  // namespace gauntlet::node
