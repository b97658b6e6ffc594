#pragma once

#include <string>

#include "node/task.hpp"
#include "process/child.hpp"

namespace gauntlet::node {

// Workers that are killed see each other go, and say so.
enum class Echoes { count, are_ignored };

// Fails the task with the cause that its log shows, or else with `otherwise`. `what` says how it ended.
void fail_by_log(const Task& task, Cause otherwise, const std::string& what, Echoes echoes = Echoes::count);

// Whether a signal ended the process or, where it is a shell, its last command.
bool crashed(const process::Exit& exit);

}  // namespace gauntlet::node
