#pragma once

#include <vector>

#include "covering/row_solver.hpp"

namespace gauntlet::covering {

// Few rows, in ascending order, that have every combination of `strength` values that any row of the solver
// has. They are the same on every machine. Throws InputError where there are too many combinations.
std::vector<Row> covering_array(RowSolver& solver, int strength);

}  // namespace gauntlet::covering
