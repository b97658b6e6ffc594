#pragma once

#include "cluster/mpi_post.hpp"

namespace gauntlet {

inline constexpr std::chrono::milliseconds heartbeat_period{500};

// The life of every rank but the first. It returns when the coordinator lets it leave.
void serve_coordinator(MpiPost& post);

}  // namespace gauntlet
