#pragma once

#include <vector>

#include "node/task.hpp"
#include "protocol/messages.hpp"

namespace gauntlet {

// Latency and bus bandwidth for each size, from the timings of all of this node's ranks.
std::vector<Metric> collective_metrics(const Task& task, const std::vector<protocol::Timing>& timings);

}  // namespace gauntlet
