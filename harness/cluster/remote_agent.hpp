#pragma once

#include "cluster/mpi_post.hpp"

namespace gauntlet {

inline constexpr double heartbeat_seconds = 0.5;

// The life of every rank but the first. It returns when the coordinator lets it leave.
void serve_coordinator(MpiPost& post);

}  // namespace gauntlet
