#pragma once

#include <vector>

#include "matrix/expand/budget.hpp"
#include "matrix/file/matrix_file.hpp"
#include "model/condition.hpp"
#include "model/suite.hpp"

namespace gauntlet::matrix {

// What a covering array is to cover.
struct Coverage {
  int strength = 0;  // 0 for each suite's own `cover`

  // The part of the matrix where any of these holds, or all of it. An id stands for that very cell.
  std::vector<Condition> only{};

  bool share_gpus = false;  // which makes more cells feasible

  int strength_for(const Suite& suite) const { return strength > 0 ? strength : suite.cover; }
};

// Appends, block by block and perhaps with repeats: the covering array, a cell for each value and each
// condition that it lacks, the cells that ids name, and those that `include` adds. Throws InputError.
void add_covering_cells(const SuiteDefinition& definition, const Coverage& coverage, Budget& budget,
                        std::vector<Cell>& cells);

}  // namespace gauntlet::matrix
