#pragma once

#include <vector>

#include "model/job.hpp"
#include "model/outcome.hpp"

namespace gauntlet::verdict {

// The outcome of a cell from those of its parts on several nodes. It passes only if they all do.
Outcome merge_parts(const Job& job, std::vector<Outcome> parts);

// Not just for want of a peer.
bool has_failed_by_itself(const Outcome& part);

}  // namespace gauntlet::verdict
