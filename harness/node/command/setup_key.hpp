#pragma once

#include <string>

#include "node/task.hpp"

namespace gauntlet::node {

// The name of a set-up's folder in the cache. It changes with all that the set-up is known to depend on.
std::string setup_key(const Task& task);

}  // namespace gauntlet::node
