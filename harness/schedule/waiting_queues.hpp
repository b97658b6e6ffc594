#pragma once

#include <optional>
#include <set>
#include <unordered_map>

#include "schedule/queue.hpp"

namespace gauntlet::schedule {

// The queues that have jobs, by urgency. Queues with the same GPU and CPU needs (the same `shape`) are
// checked against a node once, together. That keeps it quick where every cell has a queue of its own.
class WaitingQueues {
 public:
  void add(const Queue& queue);
  void remove(const Queue& queue);

  bool empty() const { return heads_.empty(); }
  const Priority& most_urgent() const { return *heads_.begin(); }

  // The most urgent queue that can start, or `best` if that is more urgent. `room` is asked about one queue
  // for all of its shape, and gives the most seconds that their jobs may take, or nothing.
  std::optional<Priority> first_that(const auto& can_start, const auto& room,
                                     std::optional<Priority> best) const {
    for (const Priority& head : heads_) {
      if (best && *best < head) break;
      const std::set<Priority>& alike = shapes_.at(head.shape);
      auto next = alike.begin();
      if (alike.size() > 1) {
        const std::optional<double> seconds = room(head.queue);
        if (!seconds) continue;
        next = alike.lower_bound(Priority::first_within(*seconds));
      }
      for (; next != alike.end() && (!best || *next < *best); ++next) {
        if (can_start(next->queue)) best = *next;
      }
    }
    return best;
  }

 private:
  std::unordered_map<std::size_t, std::set<Priority>> shapes_;
  std::set<Priority> heads_;  // the most urgent of each shape
};

}  // namespace gauntlet::schedule
