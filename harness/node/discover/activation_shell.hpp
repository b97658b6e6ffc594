#pragma once

#include <string>

#include "model/activation.hpp"
#include "process/descriptor.hpp"
#include "process/environment.hpp"

namespace gauntlet {

// This process's environment without the launcher's variables. With them, a child could not start MPI
// itself, and could take the whole job down.
Environment environment_for_children();

struct Activated {
  Environment environment;
  std::string error{};  // why the snippet failed
};

// The environment that the snippet leaves behind.
Activated activate(const Activation& activation, const Environment& base, const StopFlag* stop = nullptr);

}  // namespace gauntlet
