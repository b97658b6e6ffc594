#pragma once

#include "cluster/mpi_post.hpp"

namespace gauntlet {

// The life of every rank but the first. It returns when the coordinator lets it leave.
void serve_coordinator(MpiPost& post);

}  // namespace gauntlet
