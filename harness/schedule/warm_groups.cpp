#include "schedule/warm_groups.hpp"

#include <algorithm>

namespace gauntlet::schedule {

WarmGroup& WarmGroups::create(std::size_t queue, const std::vector<Part>& parts) {
  // Agents outlive a scheduler, and must not take a later one's group for one that they still have.
  static std::uint64_t last_number = 0;
  const std::uint64_t number = ++last_number;
  for (const Part& part : parts) {
    drop_on(part);
    on_node_[part.node].push_back(number);
  }
  return groups_[number] = {number, queue, parts};
}

WarmGroup* WarmGroups::find(std::uint64_t number) {
  const auto found = groups_.find(number);
  return found == groups_.end() ? nullptr : &found->second;
}

void WarmGroups::drop(std::uint64_t number) {
  const WarmGroup* group = find(number);
  if (group == nullptr) return;
  for (const Part& part : group->parts) std::erase(on_node_[part.node], number);
  groups_.erase(number);
}

void WarmGroups::drop_on(const Part& part) {
  for (const std::uint64_t number : std::vector(on_node_[part.node])) {
    const auto& held = std::ranges::find(groups_.at(number).parts, part.node, &Part::node)->gpus;
    if (std::ranges::find_first_of(held, part.gpus) != held.end()) drop(number);
  }
}

void WarmGroups::drop_all_on(int node) {
  while (!on_node_[node].empty()) drop(on_node_[node].back());
}

}  // namespace gauntlet::schedule
