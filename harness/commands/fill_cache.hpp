#pragma once

#include "cluster/cluster.hpp"
#include "commands/options.hpp"

namespace gauntlet {

// `gauntlet build`: builds the workers that the cells will need, and runs the set-ups that have a `key`.
// Gives the exit code.
int fill_cache(Cluster& cluster, const RunOptions& options);

}  // namespace gauntlet
