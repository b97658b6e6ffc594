#pragma once

#include <set>

#include "schedule/queue.hpp"

namespace gauntlet::schedule {

// Those of the queue's places on which a test should give the same result as on `like`. Unless `only` is
// empty, only on those. A fit's family is not enough for this: it may mix GPU models, drivers and toolkits.
Demand places_like(const Queue& queue, const Part& like, const std::set<Pin>& only,
                   const Inventory& inventory);

}  // namespace gauntlet::schedule
