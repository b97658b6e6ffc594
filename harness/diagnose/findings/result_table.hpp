#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "diagnose/findings/observation.hpp"
#include "diagnose/findings/row_set.hpp"
#include "model/finding.hpp"
#include "model/libraries.hpp"

namespace gauntlet::diagnose {

using ValueNumbers = std::vector<std::uint32_t>;  // ascending indices into a column's values

using AxisNames = std::set<std::string>;

// An axis, a scalar inside one, or the observed versions of a library.
struct Column {
  std::string name{};  // "axis" or "axis.key"
  std::string axis{};
  const ObservedLibrary* library = nullptr;  // instead of an axis
  bool holds_objects = false;
  bool is_ordered = false;
  std::vector<std::string> values{};  // sorted; the first is "", for the cells that lack it
  ValueNumbers tested_values{};
  std::vector<std::uint32_t> value_of_row{};
  std::vector<RowSet> rows_of_value{};  // empty where there are many values
};

struct ColumnTerm {
  std::size_t column;
  ValueNumbers values;
};

// The rows for which all of its terms hold. Terms are in the order of the columns.
using Region = std::vector<ColumnTerm>;

// The results of one suite: a row for each cell.
class ResultTable {
 public:
  explicit ResultTable(std::vector<Observation> rows);

  // For some tests: the rows in which they passed, and the axes that can't explain their failures.
  ResultTable(std::vector<Observation> rows, RowSet passed, const AxisNames& ignored);

  // They come last, so a region means the same with them as without.
  void add_columns(std::vector<Column> columns);

  const std::vector<Observation>& rows() const { return rows_; }
  const std::vector<Column>& columns() const { return columns_; }
  const RowSet& tested() const { return tested_; }
  const RowSet& passed() const { return passed_; }

  // The rows that leave nothing to learn about these failures. In a sample of the axes' product, a cell that
  // failed for another reason is not one of them: a cell like it might escape that reason.
  RowSet settled_rows(const RowSet& failures) const;

  RowSet rows_in(const ColumnTerm& term) const;
  RowSet rows_in(std::span<const ColumnTerm> region) const;

  // The lack of an axis is a value, but the lack of an observed version is none.
  ValueNumbers values_in(std::size_t column, const RowSet& rows) const;

  // The smallest region with all of these rows in it.
  Region region_around(const RowSet& rows) const;

  // Whether the term has the highest or the lowest of the tested values, and more than one.
  bool is_upper_range(const ColumnTerm& term) const;
  bool is_lower_range(const ColumnTerm& term) const;

  When when_of(const Region& region) const;
  RowSet rows_where(const When& when) const;

 private:
  std::vector<Observation> rows_;
  std::vector<Column> columns_;
  RowSet all_;
  RowSet tested_;
  RowSet passed_;
};

ValueNumbers values_except(const ValueNumbers& values, const ValueNumbers& unwanted);
Region without_term(Region region, std::size_t index);

}  // namespace gauntlet::diagnose
