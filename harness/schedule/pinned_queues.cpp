#include "schedule/pinned_queues.hpp"

#include <algorithm>

namespace gauntlet::schedule {
namespace {

const std::vector<int>& lanes_of(const Fit& fit) {
  static const std::vector<int> without_gpus{-1};
  return fit.pool.empty() ? without_gpus : fit.pool;
}

}  // namespace

void PinnedQueues::add(std::size_t queue, const Demand& demand) {
  for (const Fit& fit : demand.fits) {
    for (const int lane : lanes_of(fit)) waiting_[fit.node][lane][queue] = &fit;
  }
}

void PinnedQueues::remove(std::size_t queue, const Demand& demand) {
  for (const Fit& fit : demand.fits) {
    for (const int lane : lanes_of(fit)) waiting_[fit.node][lane].erase(queue);
  }
}

std::vector<std::size_t> PinnedQueues::next_on(int node) const {
  std::vector<std::size_t> next;
  for (const auto& [lane, queues] : waiting_[node]) {
    if (queues.empty()) continue;
    const auto [queue, fit] = *queues.begin();
    const auto leads = [&](int other) { return waiting_[node].at(other).begin()->first == queue; };
    if (lane == lanes_of(*fit).front() && std::ranges::all_of(lanes_of(*fit), leads)) next.push_back(queue);
  }
  return next;
}

bool PinnedQueues::has_any_on(int node) const {
  return std::ranges::any_of(waiting_[node], [](const auto& lane) { return !lane.second.empty(); });
}

}  // namespace gauntlet::schedule
