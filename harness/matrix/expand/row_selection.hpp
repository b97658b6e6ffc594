#pragma once

// `--only` before the cells exist. A `cuda`, `nccl` or `arch` that is still to be discovered may turn out
// to be anything, so it meets every term on its axis and matches any value in an id.

#include <vector>

#include "matrix/expand/block_rows.hpp"
#include "model/condition.hpp"
#include "model/suite.hpp"

namespace gauntlet::matrix {

bool may_hold(const Condition& condition, const Cell& cell, const AxisMeanings& meanings);

// Rejects the rows for which none of the conditions may hold, ignoring ids. The rows must outlive it.
covering::RowCheck selection_check(const BlockRows& rows, const Suite& suite,
                                   const std::vector<Condition>& only);

// The rows that are not excluded and whose cells may have this id.
std::vector<covering::Row> rows_with_id(const BlockRows& rows, const Suite& suite, const Condition& id);

}  // namespace gauntlet::matrix
