#pragma once

// A quick test of whether a GPU still works, in a process of its own. It uses the driver alone, so it
// needs no toolkit.

#include <string>

#include "node/task.hpp"

namespace gauntlet::node::gpu_probe {

// main must begin with: if (is_requested(argc, argv)) return serve();
bool is_requested(int argc, char** argv);
int serve();

// Probes the task's GPUs with `program`, and marks each that fails as quarantined.
void probe_gpus(const Task& task, const std::string& program);

}  // namespace gauntlet::node::gpu_probe
