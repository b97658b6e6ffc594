#pragma once

// Tables with a row for each test.

#include <limits>
#include <map>
#include <string>
#include <vector>

#include "model/shared_lists.hpp"
#include "report/tables/layout.hpp"

namespace gauntlet::report {

// Whether the rows are to be tests: `test`, unless that is an axis, or `test.id`. Throws InputError if they
// are mixed with anything but `suite`, or asked for as columns.
bool has_tests_as_rows(const Grid& grid, const TableAxes& axes);

// One for each suite that reports tests. Unless columns are named, they are the axes that findings name, or
// else those that vary, as far as they fit.
std::vector<Layout> test_layouts(const results::RunRecord& record, const Grid& grid,
                                 const std::vector<std::string>& columns = {});

// The tests of some cells with a mark for each result, the gravest first.
struct TestRows {
  // Those that failed or did not run are the last to be left out.
  TestRows(const results::RunRecord& record, const std::vector<std::uint32_t>& cells, std::size_t most_tests);

  // A result is a cell and a mark in one number.
  static std::uint32_t result_of(std::uint32_t cell, Mark mark) {
    return static_cast<std::uint32_t>(cell * mark_styles.size()) + static_cast<std::uint32_t>(mark);
  }

  struct Row {
    std::string id;
    std::uint32_t error = 0;  // of its first failure, among the texts
    SharedLists::List results = 0;
    Mark gravest = Mark::unsupported;
  };

  std::vector<Row> rows;
  SharedLists lists;
  TextPool errors;
  std::vector<std::uint32_t> of_every_test;  // for the cells that ended without reporting any
  std::size_t results_left_out = 0;
};

// As Table, but the last column has the first error of each test, and the only footnote says what is left
// out.
class TestTable {
 public:
  TestTable(const results::RunRecord& record, const Layout& layout,
            std::size_t most_tests = std::numeric_limits<std::size_t>::max());

  std::vector<std::string> heading() const;
  std::size_t row_count() const { return tests_.rows.size(); }
  std::vector<std::string> row(std::size_t index) const;
  std::vector<std::string> footnotes() const;

 private:
  void add_results(const std::vector<std::uint32_t>& results, std::vector<MarkCounts>& entries) const;

  const Layout& layout_;
  TestRows tests_;
  CellGroups columns_;
  std::map<std::uint32_t, std::size_t> column_of_cell_;
  std::vector<MarkCounts> of_every_test_;  // for each column
};

}  // namespace gauntlet::report
