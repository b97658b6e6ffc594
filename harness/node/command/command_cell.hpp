#pragma once

#include "node/task.hpp"

namespace gauntlet::node {

// Runs the suite's own command, and records what it did.
void run_command_cell(const Task& task);

}  // namespace gauntlet::node
