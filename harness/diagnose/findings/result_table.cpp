#include "diagnose/findings/result_table.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <unordered_map>

#include "model/condition.hpp"

namespace gauntlet::diagnose {
namespace {

constexpr std::size_t most_indexed_values = 64;

// Gives each value a number in its column, in the order of first sight.
class ColumnCollector {
 public:
  explicit ColumnCollector(std::size_t row_count) : row_count_(row_count) {}

  void add(std::size_t row, const AxisValue& entry) {
    const auto [known, is_new] = marks_of_term_.try_emplace(entry.id_term);
    if (is_new) collect(entry.axis, entry.axis, entry.value, known->second);
    for (const auto [column, value] : known->second) columns[column].value_of_row[row] = value;
  }

  std::vector<Column> columns;

 private:
  struct Mark {
    std::size_t column;
    std::uint32_t value;
  };

  // Leaves come before the whole, and so win where both explain as well.
  void collect(const std::string& axis, const std::string& name, const Value& value,
               std::vector<Mark>& marks) {
    for (const auto& [key, member] : value.members) collect(axis, name + "." + key, member, marks);
    const bool is_scalar = value.kind == Value::Kind::scalar;
    if (!is_scalar && name != axis) return;
    const auto [place, is_new] = column_of_name_.try_emplace(name, columns.size());
    if (is_new) {
      columns.push_back(
          {.name = name, .axis = axis, .values = {""}, .value_of_row = ValueNumbers(row_count_)});
      number_of_value_.push_back({{"", 0}});
    }
    Column& column = columns[place->second];
    column.holds_objects = column.holds_objects || !is_scalar;
    const auto [number, is_new_value] = number_of_value_[place->second].try_emplace(
        display_text(value), static_cast<std::uint32_t>(column.values.size()));
    if (is_new_value) column.values.push_back(number->first);
    marks.push_back({place->second, number->second});
  }

  std::size_t row_count_;
  std::unordered_map<std::string_view, std::vector<Mark>> marks_of_term_;
  std::unordered_map<std::string, std::size_t> column_of_name_;
  std::vector<std::unordered_map<std::string, std::uint32_t>> number_of_value_;
};

void sort_values(Column& column) {
  const std::vector<std::string> unsorted = column.values;
  column.is_ordered = std::all_of(unsorted.begin() + 1, unsorted.end(), [&](const std::string& value) {
    return compare_values(value, unsorted.back()) != std::partial_ordering::unordered;
  });
  ValueNumbers order(unsorted.size());
  std::iota(order.begin(), order.end(), 0);
  // Versions mixed with decimals have no strict order, which a merge sort can bear.
  std::stable_sort(order.begin() + 1, order.end(), [&](std::uint32_t left, std::uint32_t right) {
    return std::is_lt(column.is_ordered ? compare_values(unsorted[left], unsorted[right])
                                        : unsorted[left] <=> unsorted[right]);
  });
  ValueNumbers new_number(order.size());
  for (std::uint32_t number = 0; number < order.size(); ++number) {
    new_number[order[number]] = number;
    column.values[number] = unsorted[order[number]];
  }
  for (std::uint32_t& value : column.value_of_row) value = new_number[value];
}

void index_rows(Column& column) {
  if (column.values.size() > most_indexed_values) return;
  const std::size_t row_count = column.value_of_row.size();
  column.rows_of_value.assign(column.values.size(), RowSet(row_count));
  for (std::size_t row = 0; row < row_count; ++row)
    column.rows_of_value[column.value_of_row[row]].insert(row);
}

bool may_be_range(const Column& column, const ColumnTerm& term) {
  return column.is_ordered && term.values.size() > 1 && term.values.front() != 0;
}

// A cell that left tests out may have left out the one that crashes.
RowSet passed_rows(const std::vector<Observation>& rows) {
  RowSet passed(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const Outcome& outcome = *rows[row].outcome;
    const bool ran_through = outcome.status == Status::passed || outcome.status == Status::xpassed ||
                             outcome.failed_only_known_tests();
    if (ran_through && !outcome.is_partial()) passed.insert(row);
  }
  return passed;
}

}  // namespace

ResultTable::ResultTable(std::vector<Observation> rows) : ResultTable(std::move(rows), RowSet(), {}) {
  passed_ = passed_rows(rows_);
}

ResultTable::ResultTable(std::vector<Observation> rows, RowSet passed, const AxisNames& ignored)
    : rows_(std::move(rows)), all_(rows_.size()), tested_(rows_.size()), passed_(std::move(passed)) {
  ColumnCollector collector(rows_.size());
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    for (const auto& entry : rows_[row].cell->axes) {
      if (!ignored.contains(entry->axis)) collector.add(row, *entry);
    }
    all_.insert(row);
    if (was_tested(rows_[row].outcome->status)) tested_.insert(row);
  }
  add_columns(std::move(collector.columns));
}

void ResultTable::add_columns(std::vector<Column> columns) {
  for (Column& column : columns) {
    sort_values(column);
    index_rows(column);
    columns_.push_back(std::move(column));
    columns_.back().tested_values = values_in(columns_.size() - 1, tested_);
  }
}

RowSet ResultTable::settled_rows(const RowSet& failures) const {
  double product = 1;
  for (const Column& column : columns_) {
    if (column.name == column.axis) product *= static_cast<double>(column.tested_values.size());
  }
  const bool is_sample = static_cast<double>(rows_.size()) < product / 2;
  return is_sample ? (all_ - tested_) | passed_ | failures : all_;
}

RowSet ResultTable::rows_in(const ColumnTerm& term) const {
  const Column& column = columns_[term.column];
  RowSet rows(rows_.size());
  if (!column.rows_of_value.empty()) {
    for (const std::uint32_t value : term.values) rows |= column.rows_of_value[value];
    return rows;
  }
  std::vector<char> is_listed(column.values.size());
  for (const std::uint32_t value : term.values) is_listed[value] = 1;
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    if (is_listed[column.value_of_row[row]] != 0) rows.insert(row);
  }
  return rows;
}

RowSet ResultTable::rows_in(std::span<const ColumnTerm> region) const {
  RowSet rows = all_;
  for (const ColumnTerm& term : region) rows &= rows_in(term);
  return rows;
}

ValueNumbers ResultTable::values_in(std::size_t column, const RowSet& rows) const {
  const Column& source = columns_[column];
  const bool is_indexed = !source.rows_of_value.empty();
  RowSet seen(source.values.size());
  if (!is_indexed) {
    for (const std::size_t row : rows.rows()) seen.insert(source.value_of_row[row]);
  }
  ValueNumbers values;
  for (std::uint32_t value = source.library == nullptr ? 0 : 1; value < source.values.size(); ++value) {
    if (is_indexed ? source.rows_of_value[value].meets(rows) : seen.has(value)) values.push_back(value);
  }
  return values;
}

Region ResultTable::region_around(const RowSet& rows) const {
  Region region;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (columns_[column].library != nullptr && rows.meets(rows_in(ColumnTerm{column, {0}}))) continue;
    ValueNumbers values = values_in(column, rows);
    if (values.size() < columns_[column].tested_values.size()) region.push_back({column, std::move(values)});
  }
  return region;
}

bool ResultTable::is_upper_range(const ColumnTerm& term) const {
  const Column& column = columns_[term.column];
  const ValueNumbers& tested = column.tested_values;
  return may_be_range(column, term) &&
         std::ranges::equal(
             term.values,
             std::ranges::subrange(std::ranges::lower_bound(tested, term.values.front()), tested.end()));
}

bool ResultTable::is_lower_range(const ColumnTerm& term) const {
  const Column& column = columns_[term.column];
  const ValueNumbers& tested = column.tested_values;
  return may_be_range(column, term) &&
         std::ranges::equal(term.values,
                            std::ranges::subrange(std::ranges::upper_bound(tested, 0U),
                                                  std::ranges::upper_bound(tested, term.values.back())));
}

When ResultTable::when_of(const Region& region) const {
  When when;
  for (const auto& [column, values] : region) {
    when.push_back({columns_[column].name});
    for (const std::uint32_t value : values) when.back().values.push_back(columns_[column].values[value]);
  }
  return when;
}

RowSet ResultTable::rows_where(const When& when) const {
  Region region;
  for (const auto& [name, values] : when) {
    const auto column = std::ranges::find(columns_, name, &Column::name);
    if (column == columns_.end()) return RowSet(rows_.size());
    ColumnTerm& term =
        region.emplace_back(ColumnTerm{static_cast<std::size_t>(column - columns_.begin()), {}});
    const std::set<std::string_view> wanted(values.begin(), values.end());
    for (std::uint32_t value = 0; value < column->values.size(); ++value) {
      if (wanted.contains(column->values[value])) term.values.push_back(value);
    }
  }
  return rows_in(region);
}

ValueNumbers values_except(const ValueNumbers& values, const ValueNumbers& unwanted) {
  ValueNumbers rest;
  std::ranges::set_difference(values, unwanted, std::back_inserter(rest));
  return rest;
}

Region without_term(Region region, std::size_t index) {
  region.erase(region.begin() + static_cast<std::ptrdiff_t>(index));
  return region;
}

}  // namespace gauntlet::diagnose
