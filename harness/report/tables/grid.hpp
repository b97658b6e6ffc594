#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/tables/marks.hpp"
#include "report/tables/text_pool.hpp"

namespace gauntlet::report {

// What a table's rows or columns can go by: `suite`, an axis, `gpu`, `driver` or `label.KEY`.
struct Dimension {
  std::string name;
  std::vector<std::string> values{};     // in order; the first is "", for cells that have none
  std::vector<std::uint32_t> of_cell{};  // an index into the values
  bool describes_run = false;            // no cell has it as an axis
};

// A run's cells as tables see them.
struct Grid {
  explicit Grid(const results::RunRecord& record);

  const Dimension* find(std::string_view name) const;

  std::vector<Dimension> dimensions;  // the first is `suite`
  std::vector<Mark> marks;
  std::vector<std::uint32_t> footnotes;  // for each cell, among the texts
  TextPool footnote_texts;
  bool is_merged;
};

}  // namespace gauntlet::report
