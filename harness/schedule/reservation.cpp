#include "schedule/reservation.hpp"

#include <map>

namespace gauntlet::schedule {

std::optional<Reservation> reserve(const Queue& queue, const std::vector<NodeLoad>& loads,
                                   const std::vector<const Fit*>& usable) {
  struct Chance {
    double at;
    int node;
  };
  std::map<int, std::vector<Chance>> families;
  for (const Fit* fit : usable) {
    std::vector<Chance>& chances = families[fit->family];
    if (chances.empty() || chances.back().node != fit->node) {
      chances.push_back({loads[fit->node].free_at(queue.usage, *fit), fit->node});
    }
  }

  const int needed = queue.demand->nodes;
  std::optional<Reservation> best;
  for (auto& [family, chances] : families) {
    if (std::ssize(chances) < needed) continue;
    std::ranges::nth_element(chances, chances.begin() + needed - 1, {}, &Chance::at);
    const double begins = chances[needed - 1].at;
    if (best && best->begins <= begins) continue;
    // Of the nodes that are free by then, take the last to come free: the others need not stand idle.
    std::erase_if(chances, [&](const Chance& chance) { return chance.at > begins; });
    std::ranges::sort(chances, std::greater{}, &Chance::at);
    best = Reservation{queue.number, begins};
    for (int at = 0; at < needed; ++at) best->nodes.push_back(chances[at].node);
    std::ranges::sort(best->nodes);
  }
  return best;
}

}  // namespace gauntlet::schedule
