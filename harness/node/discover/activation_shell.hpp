#pragma once

#include <string>

#include "model/activation.hpp"
#include "process/descriptor.hpp"
#include "process/environment.hpp"

namespace gauntlet::node {

// This process's environment without what mpirun, srun or torchrun set for the outer job. With that, a child
// would take itself for one of its ranks: it could not start MPI, and could take the whole job down.
// A site's settings and a user's tuning stay.
process::Environment environment_for_children();

struct Activated {
  process::Environment environment;
  std::string error{};  // why the snippet failed
};

// The environment that the snippet leaves behind.
Activated activate(const Activation& activation, const process::Environment& base,
                   const process::StopFlag* stop = nullptr);

}  // namespace gauntlet::node
