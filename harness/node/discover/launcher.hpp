#pragma once

// What mpirun or srun has told this process, before MPI is started.

#include "node/discover/hardware.hpp"

namespace gauntlet::node {

struct Launch {
  int tasks = 1;  // as the launcher counts them; 0 where it does not say
  bool is_first = true;
  bool can_start_mpi = false;

  // A single task does without MPI, which would take 0.4 s to start.
  bool needs_mpi() const { return tasks != 1; }
};

Launch how_launched();

// The CPUs and GPUs that this rank may use.
Grant own_grant();

// Gives these CPUs to this thread, and so to those that it starts and to their children.
void run_on_cpus(const std::vector<int>& cpus);

// The width of the terminal on which a person watches standard output, or 0. mpirun gives its ranks a
// terminal even in CI, so there it is the launcher's own output that tells.
int watched_columns();

}  // namespace gauntlet::node
