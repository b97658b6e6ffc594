#pragma once

// Combinations of a block's values as plain numbers, for searching.

#include <algorithm>
#include <functional>
#include <vector>

namespace gauntlet::covering {

// For each axis, the index of its value.
using Row = std::vector<int>;
inline constexpr int unset = -1;

// The rows that have one of the listed values on each of some axes.
struct RowPattern {
  struct Term {
    int axis = 0;
    std::vector<int> values{};  // ascending

    bool accepts(int value) const { return std::ranges::binary_search(values, value); }
  };

  std::vector<Term> terms{};

  const Term* term_for(int axis) const {
    const auto found = std::ranges::find(terms, axis, &Term::axis);
    return found == terms.end() ? nullptr : &*found;
  }

  bool matches(const Row& row) const {
    return std::ranges::all_of(terms, [&](const Term& term) { return term.accepts(row[term.axis]); });
  }
};

// A rule that reads only these axes. While some are unset, it may reject a row only if it would reject
// every completion; the earlier it does, the shorter the search.
struct RowCheck {
  std::vector<int> axes{};
  std::function<bool(const Row&)> rejects{};
};

}  // namespace gauntlet::covering
