#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "covering/row.hpp"
#include "model/input_error.hpp"
#include "model/limits.hpp"

namespace gauntlet::covering {

// Finds rows that match no forbidden pattern and that no check rejects, without listing the product.
// A search throws InputError once it passes its limit.
class RowSolver {
 public:
  RowSolver(std::vector<int> sizes, std::vector<RowPattern> forbidden, std::vector<RowCheck> checks,
            SourcePosition position);

  const std::vector<int>& sizes() const { return sizes_; }
  const SourcePosition& position() const { return position_; }
  bool constrains(int axis) const { return patterns_per_value_[axis] > 0 || !checks_by_axis_[axis].empty(); }

  // The most patterns that one value of the axis is in.
  int patterns_per_value(int axis) const { return patterns_per_value_[axis]; }

  // Whether the constraints on this axis have nothing against the row so far.
  bool allows(const Row& row, int axis) { return !objection(row, axis, false); }

  // Fills the unset axes, with the hint's values where it can.
  std::optional<Row> complete(Row row, const Row& hint);

  bool has_row_matching(const RowPattern& pattern);

 private:
  using AxisSet = std::bitset<limits::axes>;

  struct CachedCheck {
    RowCheck check;
    std::unordered_map<std::u32string, bool> verdicts{};

    bool rejects(const Row& row);
    AxisSet culprits(Row row);
  };

  std::optional<AxisSet> objection(const Row& row, int axis, bool wants_culprits);
  std::optional<AxisSet> fill(Row& row, int axis, const Row& hint, const RowPattern& within);
  std::optional<Row> search(Row row, const Row& hint, const RowPattern& within);

  std::vector<int> sizes_;
  std::vector<RowPattern> forbidden_;
  std::vector<CachedCheck> checks_;
  SourcePosition position_;
  std::vector<std::vector<std::vector<int>>> forbidden_by_value_;
  std::vector<std::vector<int>> checks_by_axis_;
  std::vector<int> patterns_per_value_;
  std::uint64_t steps_ = 0;
};

}  // namespace gauntlet::covering
