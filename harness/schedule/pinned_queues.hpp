#pragma once

#include <map>
#include <vector>

#include "schedule/planning/plan.hpp"

namespace gauntlet::schedule {

// The waiting queues of suites with `each`, by node. On each GPU they take their turns in the order of the
// plan. Were a pair to jump its turn, it would break up a later round, and its partners would idle.
class PinnedQueues {
 public:
  explicit PinnedQueues(std::size_t nodes) : waiting_(nodes) {}

  void add(std::size_t queue, const Demand& demand);
  void remove(std::size_t queue, const Demand& demand);

  // Those that no earlier one keeps waiting on this node.
  std::vector<std::size_t> next_on(int node) const;
  bool has_any_on(int node) const;

 private:
  // For each node: by GPU, or -1 for cells that hold none, the queues that wait for it.
  std::vector<std::map<int, std::map<std::size_t, const Fit*>>> waiting_;
};

}  // namespace gauntlet::schedule
