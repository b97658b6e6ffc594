#pragma once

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
};

struct TableAxes {
  std::vector<std::string> rows{};
  std::vector<std::string> columns{};
};

// One table of all cells where axes are named, and otherwise one for each suite, over the axes that say most.
// Throws InputError for a name that is no dimension.
std::vector<Layout> choose_layouts(const Grid& grid, const TableAxes& axes = {});

}  // namespace gauntlet::report
