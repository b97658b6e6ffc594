#pragma once

#include <filesystem>

#include "node/task.hpp"
#include "node/worker/worker_group.hpp"

namespace gauntlet::node {

// Runs a built-in kernel in these workers, and records what they said.
void run_kernel_cell(const Task& task, WorkerGroup& group);

// The `compile` kernel with no GPU: starts the worker that was built, and records what it says it is.
void describe_compiled_worker(const Task& task, const std::filesystem::path& program);

}  // namespace gauntlet::node
