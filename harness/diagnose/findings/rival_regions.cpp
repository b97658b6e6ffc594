#include <algorithm>

#include "diagnose/findings/separation.hpp"
#include "diagnose/findings/triggers.hpp"

namespace gauntlet::diagnose {
namespace {

constexpr std::size_t most_rivals = 12;

// About three terms. A long list of values fits any results, and so explains nothing.
constexpr std::size_t most_extra_complexity = 16;

// An object and its leaves are two names for the same thing.
bool only_renames(const ResultTable& table, const Region& rival, const Region& region) {
  return std::ranges::all_of(rival, [&](const ColumnTerm& its) {
    return std::ranges::any_of(region, [&](const ColumnTerm& ours) {
      const Column& left = table.columns()[its.column];
      const Column& right = table.columns()[ours.column];
      return its.column == ours.column ||
             (left.axis == right.axis && (left.holds_objects || right.holds_objects));
    });
  });
}

// The values of a column that a sample left out of a region. One that never comes with some term of the
// region is not counted: even a pairwise sample has every pair, so the matrix excludes it.
ValueNumbers unsampled_values(const ResultTable& table, const RowSet& settled, std::size_t column,
                              const Region& region) {
  const ValueNumbers& tested = table.columns()[column].tested_values;
  ValueNumbers missing = values_except(table.values_in(column, settled & table.tested()),
                                       table.values_in(column, settled & table.rows_in(region)));
  for (const ColumnTerm& term : region) {
    if (missing.empty()) break;
    missing = values_except(missing, values_except(tested, table.values_in(column, table.rows_in(term))));
  }
  return missing;
}

void add_wider(const ResultTable& table, const RowSet& settled, const Region& region,
               std::vector<Region>& rivals) {
  for (std::size_t index = 0; index < region.size(); ++index) {
    const ValueNumbers more =
        unsampled_values(table, settled, region[index].column, without_term(region, index));
    if (more.empty()) continue;
    ValueNumbers& values = rivals.emplace_back(region)[index].values;
    values.insert(values.end(), more.begin(), more.end());
    std::ranges::sort(values);
  }
}

void add_narrower(const ResultTable& table, const RowSet& settled, const Region& region,
                  std::vector<Region>& rivals) {
  for (std::size_t number = 0; number < table.columns().size(); ++number) {
    const Column& column = table.columns()[number];
    const auto is_named = [&](const ColumnTerm& term) {
      return table.columns()[term.column].axis == column.axis;
    };
    if (column.name != column.axis || std::ranges::any_of(region, is_named)) continue;
    const ValueNumbers missing = unsampled_values(table, settled, number, region);
    if (missing.empty()) continue;
    Region& rival = rivals.emplace_back(region);
    rival.insert(std::ranges::upper_bound(rival, number, {}, &ColumnTerm::column),
                 {number, values_except(column.tested_values, missing)});
  }
}

}  // namespace

std::vector<Region> rival_regions(const ResultTable& table, const Region& region, const RowSet& failures) {
  if (region.empty()) return {};
  std::vector<Region> rivals;
  for (Region& part : separating_parts(table, table.region_around(failures))) {
    const auto is_renamed = [&](const Region& known) { return only_renames(table, part, known); };
    if (!is_renamed(region) && std::ranges::none_of(rivals, is_renamed)) rivals.push_back(std::move(part));
  }
  const RowSet settled = table.settled_rows(failures);
  add_wider(table, settled, region, rivals);
  add_narrower(table, settled, region, rivals);
  const std::size_t limit = complexity(table, region) + most_extra_complexity;
  std::erase_if(rivals, [&](const Region& rival) { return complexity(table, rival) > limit; });
  std::ranges::stable_sort(rivals, {}, [&](const Region& rival) { return complexity(table, rival); });
  rivals.resize(std::min(rivals.size(), most_rivals));
  return rivals;
}

}  // namespace gauntlet::diagnose
