#pragma once

// How long a rank may be silent, and bounds on the two MPI calls that wait for every rank.

#include <chrono>
#include <thread>

namespace gauntlet::cluster {

inline constexpr std::chrono::milliseconds heartbeat_period{500};

// GAUNTLET_HEARTBEAT_TIMEOUT.
std::chrono::duration<double> silence_limit();

// For as long as the result lives, this process exits if its launcher dies or the wait grows too long.
[[nodiscard]] std::jthread watch_mpi_start();

// From now on this process goes on within moments if something stops it. The coordinator cannot watch a
// rank to its very end, and the launcher would wait for it for ever.
void refuse_to_stay_stopped();

// This process exits with the code, even if MPI_Finalize never returns.
void leave_in_time_with(int code);

}  // namespace gauntlet::cluster
