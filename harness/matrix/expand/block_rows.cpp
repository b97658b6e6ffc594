#include "matrix/expand/block_rows.hpp"

#include "model/text.hpp"

namespace gauntlet::matrix {

bool BlockRows::Key::is_decided(const covering::Row& row) const {
  return std::ranges::none_of(axes, [&](int axis) { return row[axis] == covering::unset; });
}

int BlockRows::Key::choice(const covering::Row& row) const {
  if (patterns.empty()) return row[axes.front()];
  for (auto index = static_cast<int>(patterns.size()); index-- > 0;) {
    if (patterns[index].matches(row)) return index;
  }
  return covering::unset;
}

BlockRows::BlockRows(const MatrixBlock& block, Budget& budget) : block_(&block) {
  for (int axis = 0; axis < std::ssize(block.axes); ++axis)
    keys_.push_back({block.axes[axis].name, block.axes[axis].values, {axis}});
  for (const Axes& entry : block.exclude) exclusions_.push_back(BlockEntry(block, entry, budget).pattern);

  covering::RowSolver remaining = solver({});
  has_rows_ = (!block.axes.empty() || block.include.empty()) && remaining.has_row_matching({});
  for (const Axes& entry : block.include) {
    BlockEntry inclusion(block, entry, budget);
    if (has_rows_ && remaining.has_row_matching(inclusion.pattern)) {
      add_keys(inclusion);
      inclusions_.push_back(std::move(inclusion));
    } else {
      new_cells_.push_back(entry);
    }
  }
}

void BlockRows::add_keys(const BlockEntry& inclusion) {
  for (const auto& addition : inclusion.additions) {
    auto key = std::ranges::find_if(
        keys_, [&](const Key& one) { return equal_ignoring_case(one.name, addition->axis); });
    if (key == keys_.end()) key = keys_.insert(key, {addition->axis});
    key->values.push_back(addition);
    key->patterns.push_back(inclusion.pattern);
    for (const covering::RowPattern::Term& term : inclusion.pattern.terms) merge_axes({term.axis}, key->axes);
  }
}

covering::RowSolver BlockRows::solver(std::vector<covering::RowCheck> checks) const {
  std::vector<int> sizes;
  sizes.reserve(block_->axes.size());
  for (const MatrixAxis& axis : block_->axes) sizes.push_back(static_cast<int>(axis.values.size()));
  return {std::move(sizes), exclusions_, std::move(checks), block_->position};
}

Axes BlockRows::values(const covering::Row& row) const {
  Axes found;
  found.reserve(row.size());
  for (std::size_t axis = 0; axis < row.size(); ++axis) found.push_back(block_->axes[axis].values[row[axis]]);
  for (const BlockEntry& inclusion : inclusions_) {
    if (inclusion.pattern.matches(row)) add_values(inclusion.additions, row.size(), found);
  }
  return found;
}

void merge_axes(const std::vector<int>& more, std::vector<int>& axes) {
  for (const int axis : more) {
    const auto place = std::ranges::lower_bound(axes, axis);
    if (place == axes.end() || *place != axis) axes.insert(place, axis);
  }
}

}  // namespace gauntlet::matrix
