#pragma once

#include <map>
#include <string>
#include <vector>

#include "report/tables/grid.hpp"

namespace gauntlet::report {

// Which cells a table has, and what its rows and columns go by.
struct Layout {
  std::string suite{};  // empty for all of them
  std::vector<std::uint32_t> cells{};
  std::vector<const Dimension*> rows{};
  std::vector<const Dimension*> columns{};
  bool has_tests_as_rows = false;
};

struct TableAxes {
  std::vector<std::string> rows{};
  std::vector<std::string> columns{};
};

// One table of all cells where axes are named, and otherwise one for each suite, over the axes that say most.
// Throws InputError for a name that is no dimension.
std::vector<Layout> choose_layouts(const Grid& grid, const TableAxes& axes = {});

// The cells of each suite, with no axes chosen yet.
std::vector<Layout> suite_layouts(const Grid& grid);

std::vector<const Dimension*> named_dimensions(const Grid& grid, const std::vector<std::string>& names);

// Cells that agree in some dimensions, in the order of their values.
using CellGroups = std::map<std::vector<std::uint32_t>, std::vector<std::uint32_t>>;
CellGroups grouped_by(const std::vector<const Dimension*>& dimensions,
                      const std::vector<std::uint32_t>& cells);

inline constexpr std::string_view no_entry = "–";
std::string value_text(const Dimension& dimension, std::uint32_t cell);

// "cuda=12.8, arch=sm_90" for the column that has this cell.
std::string column_heading(const Layout& layout, std::uint32_t cell);

}  // namespace gauntlet::report
