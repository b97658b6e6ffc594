#pragma once

#include <functional>

#include "cluster/cluster.hpp"
#include "cluster/mpi_transport.hpp"

namespace gauntlet::cluster {

// Runs `coordinate` on rank 0, while the other ranks serve as its agents, and gives this process's exit
// code. Only rank 0's is ever other than 0: the launcher would kill it for any other rank's.
int with_cluster(const node::GpuPrograms& programs, const std::function<int(Cluster&)>& coordinate);

// Runs a command, and turns an exception into a message and an exit code: 2 for bad input, 3 for an
// interruption, and otherwise 1.
int reporting_errors(const std::function<int()>& command);

}  // namespace gauntlet::cluster
