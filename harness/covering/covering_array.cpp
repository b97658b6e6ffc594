#include "covering/covering_array.hpp"

#include <fmt/format.h>

#include "covering/array_search.hpp"
#include "covering/constructions.hpp"

namespace gauntlet::covering {
namespace {

// The sum of the products of every `strength` of the sizes, or some number beyond every limit.
std::uint64_t count_tuples(const std::vector<int>& sizes, int strength) {
  constexpr std::uint64_t plenty = 1ULL << 32;
  std::vector<std::uint64_t> counts(strength + 1);
  counts[0] = 1;
  for (const int size : sizes) {
    for (int chosen = strength; chosen > 0; --chosen)
      counts[chosen] = std::min(plenty, counts[chosen] + counts[chosen - 1] * size);
  }
  return counts[strength];
}

void check_tuple_limits(const std::vector<int>& sizes, int strength, const SourcePosition& position) {
  const auto check = [&](std::uint64_t count, std::uint64_t limit, std::string_view what) {
    if (count <= limit) return;
    throw InputError(position, fmt::format("a cover of strength {} passes the limit of {} {}; lower the "
                                           "strength, or split the matrix into a list of smaller ones",
                                           strength, limit, what));
  };
  const int width = static_cast<int>(sizes.size());
  if (strength >= width) return check(count_tuples(sizes, width), limits::cells, "cells");
  check(count_tuples(sizes, strength), limits::cover_tuples, "combinations");
  const std::uint64_t least_rows = count_tuples({sizes.begin(), sizes.begin() + strength}, strength);
  check(least_rows * count_tuples(std::vector(width, 1), strength), limits::cover_tuples_in_cells,
        "combinations in all its cells together");
}

void list_rows(Columns& columns, Row& row, int column, std::vector<Row>& rows) {
  if (column == std::ssize(row)) return rows.push_back(row);
  for (row[column] = 0; row[column] < columns.sizes()[column]; ++row[column]) {
    if (columns.allows(row, column)) list_rows(columns, row, column + 1, rows);
  }
  row[column] = unset;
}

// Everyday matrices get milliseconds, and none much more than a second.
std::int64_t search_effort(const TupleSpace& space) {
  constexpr std::int64_t most = 300'000'000;
  const std::int64_t tuples = space.tuples();
  return std::min(most, 100'000 + 60 * tuples * tuples);
}

std::vector<Row> search_array(Columns& columns, int strength) {
  const TupleSpace space(columns.sizes(), strength);
  std::vector<std::vector<Row>> arrays = constructed_arrays(columns.sizes(), strength);
  arrays.emplace_back();
  // Each start gets a short trial, because the smallest need not be the one that shrinks best.
  const std::int64_t effort = search_effort(space);
  for (std::vector<Row>& rows : arrays) {
    rows = shrink_array(grow_array(rows, space, columns), space, columns, effort / 10);
    if (rows.size() == fewest_rows_possible(rows, space)) return rows;
  }
  const auto best = std::ranges::min_element(arrays, {}, [](const auto& rows) { return rows.size(); });
  return shrink_array(std::move(*best), space, columns, effort);
}

}  // namespace

std::vector<Row> covering_array(RowSolver& solver, int strength) {
  const std::size_t axes = solver.sizes().size();
  auto example = solver.complete(Row(axes, unset), Row(axes));
  if (!example) return {};
  Columns columns(solver, std::move(*example));
  check_tuple_limits(columns.sizes(), strength, solver.position());

  std::vector<Row> rows;
  if (strength >= std::ssize(columns.sizes())) {
    Row row(columns.sizes().size(), unset);
    list_rows(columns, row, 0, rows);
  } else {
    rows = search_array(columns, strength);
  }
  for (Row& row : rows) row = columns.solver_row(row);
  std::ranges::sort(rows);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  return rows;
}

}  // namespace gauntlet::covering
