#pragma once

// A quick test of whether a GPU still works, in a process of its own. It uses the driver alone, so it
// needs no toolkit.

#include <string>

#include "node/task.hpp"

namespace gauntlet::node::gpu_probe {

// main must begin with: if (is_requested(argc, argv)) return serve();
bool is_requested(int argc, char** argv);
int serve();

// For the first GPU that the environment shows; "" if it works, or if that cannot be told.
std::string why_it_fails(const std::string& program, const process::Environment& environment,
                         const process::StopFlag& stop);

// Probes the task's GPUs with `program`, and marks each that fails as quarantined.
void probe_gpus(const Task& task, const std::string& program);

}  // namespace gauntlet::node::gpu_probe
