// The Scheduler's methods for cells that share a GPU by their `gpu_memory`.

#include "schedule/scheduler.hpp"

namespace gauntlet::schedule {

bool Scheduler::has_had_neighbours(TaskId task) const {
  const Running& running = running_.at(task);
  const Part& part = running.start.parts.front();
  return part.has_neighbours && loads_[part.node].joins_on(part.gpus.front()) != running.joins_before;
}

bool Scheduler::put_back_alone(TaskId task) {
  const Running ended = running_.at(task);
  finish(task, true);
  const auto [alone, is_new] = alone_queues_.try_emplace(ended.queue);
  if (is_new) {
    alone->second = copy_queue(ended.queue);
    queues_[alone->second].usage.gpu_memory_mib = 0;
    queues_[alone->second].runs_again_alone = true;
  }
  return wait_again(alone->second, ended);
}

}  // namespace gauntlet::schedule
