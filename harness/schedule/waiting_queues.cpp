#include "schedule/waiting_queues.hpp"

namespace gauntlet {

void WaitingQueues::add(const Queue& queue) {
  std::set<Rank>& alike = shapes_[queue.shape];
  if (!alike.empty()) heads_.erase(*alike.begin());
  alike.insert(queue.rank());
  heads_.insert(*alike.begin());
}

void WaitingQueues::remove(const Queue& queue) {
  std::set<Rank>& alike = shapes_.at(queue.shape);
  heads_.erase(*alike.begin());
  alike.erase(queue.rank());
  if (!alike.empty()) heads_.insert(*alike.begin());
}

}  // namespace gauntlet
