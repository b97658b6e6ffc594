#pragma once

#include "model/job.hpp"
#include "model/outcome.hpp"

namespace gauntlet::verdict {

// Takes back a pass whose metrics miss the suite's `require`, or lack what it asks about.
void apply_requirements(const Job& job, Outcome& outcome);

}  // namespace gauntlet::verdict
