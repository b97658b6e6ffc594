#include <numeric>

#include "covering/array_search.hpp"
#include "covering/seeded_random.hpp"

namespace gauntlet::covering {
namespace {

class ArrayGrowth {
 public:
  ArrayGrowth(const TupleSpace& space, Columns& columns)
      : space_(&space), columns_(&columns), is_covered_(space.tuples()), no_hint_(columns.sizes().size()) {}

  std::vector<Row> grow(std::vector<Row> rows) {
    // What the start covers counts first, so that its gaps go to other tuples.
    for (Row& row : rows) {
      repair(row);
      for (int column = 0; column < std::ssize(row); ++column) {
        if (row[column] != unset) mark(row, column);
      }
    }
    for (Row& row : rows) fill(row, *columns_->complete(row, no_hint_));
    for (int tuple = 0; tuple < space_->tuples(); ++tuple) {
      if (is_covered_[tuple] != 0) continue;
      Row row(no_hint_.size(), unset);
      const auto settings = space_->settings(tuple);
      for (const auto& [column, value] : settings) row[column] = value;
      auto completion = columns_->complete(row, no_hint_);
      if (!completion) continue;
      is_covered_[tuple] = 1;
      fill(row, std::move(*completion));
      rows.push_back(std::move(row));
    }
    return rows;
  }

 private:
  void repair(Row& row) {
    if (columns_->complete(row, no_hint_)) return;
    Row hint = row;
    std::ranges::replace(hint, unset, 0);
    const Row nearest = *columns_->complete(Row(row.size(), unset), hint);
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (row[column] != nearest[column]) row[column] = unset;
    }
  }

  void mark(const Row& row, int column) {
    space_->for_groups_of(row, column,
                          [&](int base, int stride) { is_covered_[base + row[column] * stride] = 1; });
  }

  // The completion proves that the row is still feasible, and mostly saves searching for another proof.
  void fill(Row& row, Row completion) {
    for (int column = 0; column < std::ssize(row); ++column) {
      if (row[column] != unset) continue;
      const int size = columns_->sizes()[column];
      std::vector<int> gains(size);
      space_->for_groups_of(row, column, [&](int base, int stride) {
        for (int value = 0; value < size; ++value) gains[value] += 1 - is_covered_[base + value * stride];
      });
      const int first = random_.below(size);  // so that ties favour no value
      std::ranges::rotate(gains, gains.begin() + first);
      do {
        const auto best = std::ranges::max_element(gains);
        row[column] = (first + static_cast<int>(best - gains.begin())) % size;
        *best = -1;
      } while (!adapt(completion, row, column));
      mark(row, column);
    }
  }

  bool adapt(Row& completion, const Row& row, int column) {
    const int before = completion[column];
    completion[column] = row[column];
    if (before == row[column] || columns_->allows(completion, column)) return true;
    completion[column] = before;
    auto other = columns_->complete(row, completion);
    if (other) completion = std::move(*other);
    return other.has_value();
  }

  const TupleSpace* space_;
  Columns* columns_;
  std::vector<std::uint8_t> is_covered_;
  Row no_hint_;
  SeededRandom random_;
};

}  // namespace

std::vector<Row> grow_array(const std::vector<Row>& start, const TupleSpace& space, Columns& columns) {
  return ArrayGrowth(space, columns).grow(start);
}

std::size_t fewest_rows_possible(const std::vector<Row>& rows, const TupleSpace& space) {
  std::vector<std::uint8_t> is_covered(space.tuples());
  for (const Row& row : rows) space.for_tuples_of(row, [&](int tuple) { is_covered[tuple] = 1; });
  std::size_t most = 0;
  for (int group = 0; group < space.groups(); ++group) {
    most = std::max(most, std::accumulate(is_covered.begin() + space.first_tuple(group),
                                          is_covered.begin() + space.first_tuple(group + 1), std::size_t{0}));
  }
  return most;
}

}  // namespace gauntlet::covering
