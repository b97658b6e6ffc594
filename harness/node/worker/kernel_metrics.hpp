#pragma once

#include <vector>

#include "node/task.hpp"
#include "protocol/messages.hpp"

namespace gauntlet::node {

// Latency and bus bandwidth for each size, from the timings of all of this node's ranks.
std::vector<Metric> collective_metrics(const Task& task, const std::vector<protocol::Timing>& timings);

// One measurement for each metric and set of labels, in the order in which they first came.
using MeasuredSamples = std::vector<protocol::Measurement>;

void pool(const protocol::Measurement& measurement, MeasuredSamples& pooled);

std::vector<Metric> measured_metrics(const Task& task, const MeasuredSamples& pooled);

}  // namespace gauntlet::node
