#pragma once

#include <vector>

#include "model/cell.hpp"
#include "model/condition.hpp"

namespace gauntlet::matrix {

// Throws InputError where a condition names an axis that no cell has.
void check_axes_exist(const std::vector<Condition>& conditions, const std::vector<Cell>& cells);

}  // namespace gauntlet::matrix
