#pragma once

#include <string>
#include <vector>

#include "covering/row_solver.hpp"
#include "matrix/expand/entry.hpp"

namespace gauntlet::matrix {

// A block's cells as rows, with `exclude` and `include` applied to one row at a time.
class BlockRows {
 public:
  // A name that cells can have a value for: an axis of the block, or a key that `include` adds.
  struct Key {
    std::string name;
    Axes values{};
    std::vector<int> axes{};  // those that decide its value

    // For an added key, the rows that get each of the values.
    std::vector<covering::RowPattern> patterns{};

    bool is_decided(const covering::Row& row) const;

    // An index into `values`, or `unset` where the cell lacks the key.
    int choice(const covering::Row& row) const;
  };

  BlockRows(const MatrixBlock& block, Budget& budget);

  const MatrixBlock& block() const { return *block_; }
  const std::vector<Key>& keys() const { return keys_; }

  // The `include` entries that match no row, and so are cells of their own.
  const std::vector<Axes>& new_cells() const { return new_cells_; }

  // False where `exclude` drops them all, and where there is only `include`.
  bool has_rows() const { return has_rows_; }

  // For the rows that are not excluded and pass these checks.
  covering::RowSolver solver(std::vector<covering::RowCheck> checks) const;

  Axes values(const covering::Row& row) const;

 private:
  void add_keys(const BlockEntry& inclusion);

  const MatrixBlock* block_;
  std::vector<covering::RowPattern> exclusions_;
  std::vector<BlockEntry> inclusions_;
  std::vector<Key> keys_;
  std::vector<Axes> new_cells_;
  bool has_rows_ = false;
};

// Adds those that are missing, keeping the list in ascending order.
void merge_axes(const std::vector<int>& more, std::vector<int>& axes);

}  // namespace gauntlet::matrix
