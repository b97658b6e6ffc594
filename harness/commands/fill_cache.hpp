#pragma once

#include "cluster/cluster.hpp"
#include "commands/options.hpp"

namespace gauntlet::commands {

// `gauntlet build`: builds the workers that the cells will need, and runs the set-ups that have a `key`.
// Gives the exit code.
int fill_cache(cluster::Cluster& cluster, const RunOptions& options);

}  // namespace gauntlet::commands
