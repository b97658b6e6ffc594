#pragma once

#include "cluster/cluster.hpp"
#include "commands/options.hpp"

namespace gauntlet::commands {

// `gauntlet run`, on the coordinator. Gives the exit code.
int run_matrix(cluster::Cluster& cluster, const RunOptions& options);

}  // namespace gauntlet::commands
