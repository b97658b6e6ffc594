#pragma once

#include <cstdint>
#include <vector>

#include "covering/columns.hpp"
#include "covering/tuple_space.hpp"

namespace gauntlet::covering {

// Feasible rows that cover every feasible tuple: those of the start, completed or repaired, and then as
// many more as it takes. Each entry is the one that covers the most new tuples.
std::vector<Row> grow_array(const std::vector<Row>& start, const TupleSpace& space, Columns& columns);

// No array that covers what these rows do is smaller.
std::size_t fewest_rows_possible(const std::vector<Row>& rows, const TupleSpace& space);

// The same tuples in as few rows as a local search reaches. Its effort counts the tuples that it looks at,
// so that the result does not depend on the machine's speed.
std::vector<Row> shrink_array(std::vector<Row> rows, const TupleSpace& space, Columns& columns,
                              std::int64_t effort);

}  // namespace gauntlet::covering
