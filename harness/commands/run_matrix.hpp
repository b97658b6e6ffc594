#pragma once

#include "cluster/cluster.hpp"
#include "commands/options.hpp"

namespace gauntlet {

// `gauntlet run`, on the coordinator. Gives the exit code.
int run_matrix(Cluster& cluster, const RunOptions& options);

}  // namespace gauntlet
