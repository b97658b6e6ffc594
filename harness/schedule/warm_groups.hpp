#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "model/assignment.hpp"

namespace gauntlet::schedule {

// The worker processes of one cell, which live on for the next cell of the same queue.
struct WarmGroup {
  std::uint64_t number = 0;
  std::size_t queue = 0;
  std::vector<Part> parts{};
  std::vector<std::size_t> jobs_run{};
};

// Which workers are on which GPUs. The agents follow this: they end any group whose GPU is given to another.
class WarmGroups {
 public:
  explicit WarmGroups(std::size_t nodes) : on_node_(nodes) {}

  WarmGroup& create(std::size_t queue, const std::vector<Part>& parts);
  WarmGroup* find(std::uint64_t number);
  const std::vector<std::uint64_t>& on_node(int node) const { return on_node_[node]; }

  void drop(std::uint64_t number);
  void drop_on(const Part& part);
  void drop_all_on(int node);

 private:
  std::unordered_map<std::uint64_t, WarmGroup> groups_;
  std::vector<std::vector<std::uint64_t>> on_node_;
};

}  // namespace gauntlet::schedule
