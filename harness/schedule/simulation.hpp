#pragma once

#include <functional>

#include "schedule/scheduler.hpp"

namespace gauntlet::schedule {

struct Simulated {
  double seconds = 0;
  double gpu_seconds = 0;  // for which cells held GPUs
};

// Drives the scheduler on a clock of its own. `duration` says how long each task takes.
Simulated simulate(Scheduler& scheduler,
                   const std::function<double(const Start& start, double now)>& duration);

}  // namespace gauntlet::schedule
