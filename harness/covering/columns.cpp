#include "covering/columns.hpp"

namespace gauntlet::covering {

Columns::Columns(RowSolver& solver, Row example) : solver_(&solver), example_(std::move(example)) {
  for (int axis = 0; axis < std::ssize(example_); ++axis) {
    Column column{axis};
    Row row(example_.size(), unset);
    for (row[axis] = 0; row[axis] < solver.sizes()[axis]; ++row[axis]) {
      if (!solver.constrains(axis) || solver.complete(row, example_)) column.values.push_back(row[axis]);
    }
    if (column.values.size() > 1) columns_.push_back(std::move(column));
  }
  std::ranges::stable_sort(columns_, std::greater{}, [](const Column& one) { return one.values.size(); });
  for (const Column& column : columns_) sizes_.push_back(static_cast<int>(column.values.size()));
}

bool Columns::allows(const Row& row, int column) {
  return !constrains(column) || solver_->allows(solver_row(row), columns_[column].axis);
}

std::optional<Row> Columns::complete(const Row& row, const Row& hint) {
  const auto found = solver_->complete(solver_row(row), solver_row(hint));
  if (!found) return std::nullopt;
  Row completed;
  completed.reserve(columns_.size());
  for (const auto& [axis, values] : columns_)
    completed.push_back(static_cast<int>(std::ranges::lower_bound(values, (*found)[axis]) - values.begin()));
  return completed;
}

Row Columns::solver_row(const Row& row) const {
  Row wide = example_;
  for (std::size_t at = 0; at < columns_.size(); ++at)
    wide[columns_[at].axis] = row[at] == unset ? unset : columns_[at].values[row[at]];
  return wide;
}

}  // namespace gauntlet::covering
