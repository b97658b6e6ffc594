#pragma once

#include <optional>
#include <vector>

#include "schedule/queue.hpp"

namespace gauntlet::schedule {

// Nodes kept for a wide cell, so that narrow ones cannot starve it. Those may still start there if they
// should end before it could begin.
struct Reservation {
  std::size_t queue = 0;
  double begins = 0;
  std::vector<int> nodes{};  // in order

  bool covers(int node) const { return std::ranges::binary_search(nodes, node); }
};

// The nodes on which the queue's next job could begin soonest, among those of these fits.
std::optional<Reservation> reserve(const Queue& queue, const std::vector<NodeLoad>& loads,
                                   const std::vector<const Fit*>& usable);

}  // namespace gauntlet::schedule
