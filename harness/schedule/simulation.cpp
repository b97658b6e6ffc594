#include "schedule/simulation.hpp"

#include <queue>

namespace gauntlet::schedule {

Simulated simulate(Scheduler& scheduler,
                   const std::function<double(const Start& start, double now)>& duration) {
  using End = std::pair<double, TaskId>;
  std::priority_queue<End, std::vector<End>, std::greater<>> ends;
  Simulated run;
  for (;;) {
    for (const Start& start : scheduler.starts(run.seconds)) {
      const double seconds = duration(start, run.seconds);
      ends.emplace(run.seconds + seconds, start.task);
      for (const Part& part : start.parts) run.gpu_seconds += seconds * static_cast<double>(part.gpus.size());
    }
    if (ends.empty()) return run;
    for (run.seconds = ends.top().first; !ends.empty() && ends.top().first <= run.seconds; ends.pop()) {
      scheduler.finish(ends.top().second, true);
    }
  }
}

}  // namespace gauntlet::schedule
