#include "engine/time_left.hpp"

#include <algorithm>

namespace gauntlet::engine {

void TimeLeft::ended(const Suite* suite, double seconds) {
  for (Tally* tally : {&suites_[suite], &all_})
    *tally = {tally->left - 1, tally->ended + 1, tally->seconds + seconds};
}

std::optional<double> TimeLeft::seconds(std::size_t running, double seconds_spent) const {
  if (all_.ended == 0 || running == 0) return std::nullopt;
  double work = 0;
  for (const auto& [suite, tally] : suites_) {
    const Tally& basis = tally.ended > 0 ? tally : all_;
    work += tally.left * basis.seconds / basis.ended;
  }
  return std::max(0.0, work - seconds_spent) / static_cast<double>(running);
}

}  // namespace gauntlet::engine
