#pragma once

#include <optional>

#include "node/task.hpp"

namespace gauntlet::node {

// How many processes a task may have at once, by its suite's keys, its cores and the memory that there is.
int most_processes(const Task& task);

// How many of those are worth starting for this work.
int useful_processes(const Task& task, int most, const std::optional<TestsLeft>& work);

}  // namespace gauntlet::node
