#pragma once

#include <vector>

#include "model/inventory.hpp"
#include "model/job.hpp"

namespace gauntlet::schedule {

// Whether an axis says `installed` or `present`, or the suite has `each`, so that the job may stand for
// several.
bool depends_on_discovery(const Job& job);

// One job for each toolkit, NCCL and architecture that the job's `installed` and `present` find, and for each
// unit of its `each`. An axis that finds nothing stays as it is.
std::vector<Job> resolve_discovered(const Job& job, const Inventory& inventory);

}  // namespace gauntlet::schedule
