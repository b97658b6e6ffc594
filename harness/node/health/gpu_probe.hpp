#pragma once

// A quick test of whether a GPU still works, in a process of its own. It uses the driver alone, so it
// needs no toolkit.

#include <string>

#include "node/task.hpp"

namespace gauntlet::node::gpu_probe {

// main must begin with: if (is_requested(argc, argv)) return serve();
bool is_requested(int argc, char** argv);
int serve();

// After a failure that a broken GPU could explain, probes the task's GPUs with `program`. Each that fails
// is marked as quarantined, and makes the cause `hardware-fault`.
void probe_after_failure(const Task& task, const std::string& program);

}  // namespace gauntlet::node::gpu_probe
