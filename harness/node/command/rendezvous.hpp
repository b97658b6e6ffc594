#pragma once

#include "node/cell_environment.hpp"

namespace gauntlet::node {

// Sets MASTER_ADDR, MASTER_PORT, NODE_RANK and NNODES, as torchrun reads them. The first part of a cell
// chooses the port, and the others wait for it. Throws Stopped.
void add_rendezvous(const Task& task, CellEnvironment& environment);

// One that the system chooses.
int unused_port();

}  // namespace gauntlet::node
