#pragma once

#include <string>

#include "model/activation.hpp"
#include "process/descriptor.hpp"
#include "process/environment.hpp"

namespace gauntlet::node {

// This process's environment without the launcher's variables. With them, a child could not start MPI
// itself, and could take the whole job down.
process::Environment environment_for_children();

struct Activated {
  process::Environment environment;
  std::string error{};  // why the snippet failed
};

// The environment that the snippet leaves behind.
Activated activate(const Activation& activation, const process::Environment& base,
                   const process::StopFlag* stop = nullptr);

}  // namespace gauntlet::node
