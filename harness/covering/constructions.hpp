#pragma once

#include <vector>

#include "covering/row.hpp"

namespace gauntlet::covering {

// Arrays from combinatorics that may be a better start than a greedy one. They ignore constraints and
// leave unset what they have no value for. The sizes descend, and there are more than `strength` of them.
std::vector<std::vector<Row>> constructed_arrays(const std::vector<int>& sizes, int strength);

}  // namespace gauntlet::covering
