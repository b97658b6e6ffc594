#include "report/tables/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "model/libraries.hpp"
#include "model/text.hpp"

namespace gauntlet::report {
namespace {

constexpr std::size_t most_default_columns = 12;
constexpr std::size_t most_default_rows = 50;

// Rows and columns, the most telling first.
constexpr std::array<std::array<std::string_view, 2>, 2> usual_pairs{
    {{"cuda", "arch"}, {"graph", "devices"}}};

// Stops counting where there are too many for a table.
std::size_t count_values(const Dimension& dimension, const std::vector<std::uint32_t>& cells) {
  std::unordered_set<std::uint32_t> values;
  for (const std::uint32_t cell : cells) {
    values.insert(dimension.of_cell[cell]);
    if (values.size() > most_default_rows) break;
  }
  return values.size();
}

// One suite may have `cuda` as an axis while another only observes it.
bool is_only_observed(const Dimension& dimension, const std::vector<std::uint32_t>& cells) {
  return !dimension.is_named.empty() &&
         std::ranges::none_of(cells, [&](std::uint32_t cell) { return dimension.is_named[cell]; });
}

// Whether some cell has results with different versions that would otherwise share a row.
bool tells_results_apart(const Grid& grid, const Dimension& version, const Layout& layout) {
  for (const std::uint32_t cell : layout.cells) {
    for (std::uint32_t other = cell; grid.repeats_id[other];) {
      --other;
      const auto is_same = [&](const Dimension* row) {
        return row->is_version || row->of_cell[cell] == row->of_cell[other];
      };
      if (std::ranges::all_of(layout.rows, is_same) &&
          versions_conflict(version.values[version.of_cell[cell]], version.values[version.of_cell[other]]))
        return true;
    }
  }
  return false;
}

void choose_axes(const Grid& grid, Layout& layout) {
  std::vector<const Dimension*> for_rows;
  std::vector<const Dimension*> for_columns;
  std::vector<const Dimension*> versions;
  for (const Dimension& dimension : grid.dimensions) {
    if (dimension.is_version) versions.push_back(&dimension);
    if (dimension.is_version || is_only_observed(dimension, layout.cells)) continue;
    const std::size_t count = count_values(dimension, layout.cells);
    if (count < 2 || count > most_default_rows) continue;
    if (!dimension.describes_run) {
      for_rows.push_back(&dimension);
      if (count <= most_default_columns) for_columns.push_back(&dimension);
    } else if (grid.is_merged) {
      layout.rows.push_back(&dimension);
    }
  }
  for (const Dimension* version : versions) {
    if (tells_results_apart(grid, *version, layout)) layout.rows.push_back(version);
  }
  for (std::size_t pair = usual_pairs.size(); pair-- > 0;) {
    std::ranges::stable_partition(for_rows,
                                  [&](const Dimension* one) { return one->name == usual_pairs[pair][0]; });
    std::ranges::stable_partition(for_columns,
                                  [&](const Dimension* one) { return one->name == usual_pairs[pair][1]; });
  }
  if (for_rows.size() > 1) {
    const auto is_usual_column = [](const Dimension* one) {
      return one->name == usual_pairs[0][1] || one->name == usual_pairs[1][1];
    };
    const Dimension* row = *std::ranges::min_element(for_rows, {}, is_usual_column);
    std::erase(for_columns, row);
    layout.rows.push_back(row);
    if (!for_columns.empty()) layout.columns.push_back(for_columns.front());
  } else if (!for_rows.empty()) {
    (layout.rows.empty() || for_columns.empty() ? layout.rows : layout.columns).push_back(for_rows.front());
  }
  if (layout.rows.empty()) layout.rows.push_back(&grid.dimensions.front());
}

std::vector<std::uint32_t> key_of(const std::vector<const Dimension*>& dimensions, std::uint32_t cell) {
  std::vector<std::uint32_t> key(dimensions.size());
  std::ranges::transform(dimensions, key.begin(), [&](const Dimension* one) { return one->of_cell[cell]; });
  return key;
}

}  // namespace

std::vector<const Dimension*> named_dimensions(const Grid& grid, const std::vector<std::string>& names) {
  std::vector<const Dimension*> dimensions;
  for (const std::string& name : names) {
    if (dimensions.emplace_back(grid.find(name)) != nullptr) continue;
    std::vector<std::string_view> known;
    known.reserve(grid.dimensions.size());
    for (const Dimension& dimension : grid.dimensions) known.emplace_back(dimension.name);
    throw InputError(fmt::format("these results have no axis '{}', only {}{}", name, join(known),
                                 suggestion(name, known)));
  }
  return dimensions;
}

CellGroups grouped_by(const std::vector<const Dimension*>& dimensions,
                      const std::vector<std::uint32_t>& cells) {
  CellGroups groups;
  for (const std::uint32_t cell : cells) groups[key_of(dimensions, cell)].push_back(cell);
  return groups;
}

std::string value_text(const Dimension& dimension, std::uint32_t cell) {
  const std::uint32_t value = dimension.of_cell[cell];
  return value == 0 ? std::string(no_entry) : dimension.values[value];
}

std::string column_heading(const Layout& layout, std::uint32_t cell) {
  std::vector<std::string> terms;
  terms.reserve(layout.columns.size());
  for (const Dimension* dimension : layout.columns)
    terms.push_back(dimension->name + "=" + value_text(*dimension, cell));
  return terms.empty() ? "result" : join(terms);
}

std::vector<Layout> choose_layouts(const Grid& grid, const TableAxes& axes) {
  const Dimension& suites = grid.dimensions.front();
  if (!axes.rows.empty() || !axes.columns.empty()) {
    Layout layout{.cells = std::vector<std::uint32_t>(grid.marks.size()),
                  .rows = named_dimensions(grid, axes.rows),
                  .columns = named_dimensions(grid, axes.columns)};
    std::iota(layout.cells.begin(), layout.cells.end(), 0);
    if (layout.rows.empty()) layout.rows.push_back(&suites);
    return {std::move(layout)};
  }
  std::vector<Layout> layouts = suite_layouts(grid);
  for (Layout& layout : layouts) choose_axes(grid, layout);
  return layouts;
}

std::vector<Layout> suite_layouts(const Grid& grid) {
  const Dimension& suites = grid.dimensions.front();
  std::vector<Layout> layouts(suites.values.size());
  for (std::uint32_t cell = 0; cell < grid.marks.size(); ++cell)
    layouts[suites.of_cell[cell]].cells.push_back(cell);
  std::erase_if(layouts, [](const Layout& layout) { return layout.cells.empty(); });
  for (Layout& layout : layouts) layout.suite = suites.values[suites.of_cell[layout.cells.front()]];
  return layouts;
}

}  // namespace gauntlet::report
