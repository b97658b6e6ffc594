#pragma once

#include <vector>

#include "matrix/budget.hpp"
#include "matrix/coverage.hpp"
#include "matrix/matrix_file.hpp"

namespace gauntlet {

// Appends, block by block and perhaps with repeats: the covering array, a cell for each value and each
// condition that it lacks, the cells that ids name, and those that `include` adds. Throws InputError.
void add_covering_cells(const SuiteDefinition& definition, const Coverage& coverage, Budget& budget,
                        std::vector<Cell>& cells);

}  // namespace gauntlet
