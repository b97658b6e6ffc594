#pragma once

// When a run beside other cells on one GPU does not count.

#include "verdict/retries.hpp"

namespace gauntlet::verdict {

// For a cell that had neighbours: whether to set its attempts aside and run it with the GPU to itself. That
// is so if the last one ran out of memory, or measured something and did not fail.
bool must_run_alone(const Job& job, std::span<const Attempt> attempts);

}  // namespace gauntlet::verdict
