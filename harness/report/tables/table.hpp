#pragma once

#include <string>
#include <vector>

#include "report/tables/layout.hpp"

namespace gauntlet::report {

// A compatibility table as plain text. Rows are made one by one, since a reader may have room for only some.
class Table {
 public:
  Table(const Grid& grid, const Layout& layout);

  std::vector<std::string> heading() const;
  std::size_t row_count() const { return rows_.size(); }

  // The values of the row's axes, then its entries. An entry with no cell behind it is "–".
  std::vector<std::string> row(std::size_t index);

  // Those that the rows made so far refer to: "[1] unavailable: ...".
  std::vector<std::string> footnotes() const;

 private:
  using Cells = std::vector<std::uint32_t>;

  std::string entry(const Cells& cells);

  const Grid& grid_;
  const Layout& layout_;
  CellGroups columns_;
  std::vector<Cells> rows_;
  TextPool footnotes_;
};

}  // namespace gauntlet::report
