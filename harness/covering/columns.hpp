#pragma once

#include <optional>
#include <vector>

#include "covering/row_solver.hpp"

namespace gauntlet::covering {

// The choices that a solver leaves open, renumbered for building an array: a column for each axis with
// several feasible values, the largest first. Rows here have one entry for each column.
class Columns {
 public:
  // The example is any row that the solver allows.
  Columns(RowSolver& solver, Row example);

  const std::vector<int>& sizes() const { return sizes_; }
  bool constrains(int column) const { return solver_->constrains(columns_[column].axis); }
  int patterns_per_value(int column) const { return solver_->patterns_per_value(columns_[column].axis); }

  // As the solver's.
  bool allows(const Row& row, int column);
  std::optional<Row> complete(const Row& row, const Row& hint);

  Row solver_row(const Row& row) const;

 private:
  struct Column {
    int axis = 0;
    std::vector<int> values{};
  };

  RowSolver* solver_;
  Row example_;
  std::vector<Column> columns_;
  std::vector<int> sizes_;
};

}  // namespace gauntlet::covering
