#pragma once

#include <optional>
#include <set>
#include <unordered_map>

#include "schedule/queue.hpp"

namespace gauntlet {

// The queues that have jobs, by urgency. They are kept by shape too, so that one look at a node rules out
// all of a shape that has no room there, even if every cell has a queue of its own.
class WaitingQueues {
 public:
  void add(const Queue& queue);
  void remove(const Queue& queue);

  bool empty() const { return heads_.empty(); }
  const Rank& most_urgent() const { return *heads_.begin(); }

  // The most urgent queue that can start, or `best` if that is more urgent. `room` is asked about one queue
  // for all of its shape, and gives the most seconds that their jobs may take, or nothing.
  std::optional<Rank> first_that(const auto& can_start, const auto& room, std::optional<Rank> best) const {
    for (const Rank& head : heads_) {
      if (best && *best < head) break;
      const std::set<Rank>& alike = shapes_.at(head.shape);
      auto next = alike.begin();
      if (alike.size() > 1) {
        const std::optional<double> seconds = room(head.queue);
        if (!seconds) continue;
        next = alike.lower_bound(Rank::first_within(*seconds));
      }
      for (; next != alike.end() && (!best || *next < *best); ++next) {
        if (can_start(next->queue)) best = *next;
      }
    }
    return best;
  }

 private:
  std::unordered_map<std::size_t, std::set<Rank>> shapes_;
  std::set<Rank> heads_;  // the most urgent of each shape
};

}  // namespace gauntlet
