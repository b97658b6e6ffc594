#pragma once

#include "covering/row.hpp"
#include "matrix/expand/budget.hpp"
#include "matrix/file/matrix.hpp"

namespace gauntlet::matrix {

// What an `exclude` or `include` entry means for its block.
struct BlockEntry {
  BlockEntry(const MatrixBlock& block, const Axes& entry, Budget& budget);

  covering::RowPattern pattern;
  Axes additions;  // its values for other axes than the block's
};

// Appends to the values of the block's own axes. A later entry replaces what an earlier one added.
void add_values(const Axes& additions, std::size_t block_axes, Axes& axes);

[[noreturn]] void refuse_empty_matrix(const Matrix& matrix);

}  // namespace gauntlet::matrix
