#include "schedule/waiting_queues.hpp"

namespace gauntlet::schedule {

void WaitingQueues::add(const Queue& queue) {
  std::set<Priority>& alike = shapes_[queue.shape];
  if (!alike.empty()) heads_.erase(*alike.begin());
  alike.insert(queue.priority());
  heads_.insert(*alike.begin());
}

void WaitingQueues::remove(const Queue& queue) {
  std::set<Priority>& alike = shapes_.at(queue.shape);
  heads_.erase(*alike.begin());
  alike.erase(queue.priority());
  if (!alike.empty()) heads_.insert(*alike.begin());
}

}  // namespace gauntlet::schedule
