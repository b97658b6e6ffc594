#pragma once

// A suite's `expect` rules.

#include "model/job.hpp"
#include "model/outcome.hpp"

namespace gauntlet::verdict {

// The rule that describes this outcome as a known failure, or null.
const Expectation* expectation_of(const Job& job, const Outcome& outcome);

// Makes a known failure `xfailed`, and a pass that should have been one `xpassed`.
void apply_expectations(const Job& job, Outcome& outcome);

}  // namespace gauntlet::verdict
