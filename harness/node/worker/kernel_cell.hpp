#pragma once

#include <filesystem>

#include "node/task.hpp"
#include "node/worker/worker_group.hpp"

namespace gauntlet::node {

// Runs a built-in kernel in these workers, and judges it. They can be used again only if it says so.
bool run_kernel_cell(const Task& task, WorkerGroup& group);

// The `compile` kernel with no GPU: the worker that was built must start, and be what the cell names.
void check_compiled_worker(const Task& task, const std::filesystem::path& program);

}  // namespace gauntlet::node
