#pragma once

#include <vector>

#include "model/outcome.hpp"

namespace gauntlet {

// The outcome of a cell from those of its parts on several nodes. It passes only if they all do.
Outcome merge_parts(std::vector<Outcome> parts);

}  // namespace gauntlet
