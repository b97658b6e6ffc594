#include "report/tables/test_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "model/text.hpp"

namespace gauntlet::report {
namespace {

void choose_test_columns(const results::RunRecord& record, const Grid& grid, Layout& layout) {
  constexpr std::size_t most_columns = 12;
  std::set<std::string_view> named;
  for (const Finding& finding : record.findings) {
    if (finding.suite != layout.suite) continue;
    for (const AxisTerm& term : finding.when) named.insert(split(term.axis, '.').front());
  }
  std::vector<const Dimension*> candidates;
  for (const Dimension& dimension : grid.dimensions) {
    const bool is_wanted = dimension.describes_run ? grid.is_merged && !dimension.is_version : named.empty();
    if (is_wanted || named.contains(dimension.name)) candidates.push_back(&dimension);
  }
  std::ranges::stable_partition(candidates, [&](const Dimension* one) { return named.contains(one->name); });
  for (std::size_t count = 1; const Dimension* candidate : candidates) {
    layout.columns.push_back(candidate);
    const std::size_t with_it = grouped_by(layout.columns, layout.cells).size();
    if (with_it > count && with_it <= most_columns) {
      count = with_it;
    } else {
      layout.columns.pop_back();
    }
  }
}

}  // namespace

bool has_tests_as_rows(const Grid& grid, const TableAxes& axes) {
  const auto means_tests = [&](const std::string& name) {
    return name == "test.id" || (name == "test" && grid.find(name) == nullptr);
  };
  if (std::ranges::any_of(axes.columns, means_tests))
    throw InputError("tests can be a table's rows, but not its columns; use --rows test");
  if (std::ranges::none_of(axes.rows, means_tests)) return false;
  for (const std::string& name : axes.rows) {
    if (!means_tests(name) && name != "suite")
      throw InputError(fmt::format("with --rows test, each row is one test; give '{}' to --columns", name));
  }
  return true;
}

std::vector<Layout> test_layouts(const results::RunRecord& record, const Grid& grid,
                                 const std::vector<std::string>& columns) {
  std::vector<Layout> layouts = suite_layouts(grid);
  std::erase_if(layouts, [&](const Layout& layout) {
    return std::ranges::all_of(layout.cells,
                               [&](std::uint32_t cell) { return record.cells[cell].outcome.tests.empty(); });
  });
  for (Layout& layout : layouts) {
    layout.has_tests_as_rows = true;
    layout.columns = named_dimensions(grid, columns);
    if (columns.empty()) choose_test_columns(record, grid, layout);
  }
  return layouts;
}

TestRows::TestRows(const results::RunRecord& record, const std::vector<std::uint32_t>& cells,
                   std::size_t most_tests) {
  std::unordered_map<std::uint64_t, std::size_t> places;  // by the id's hash
  const auto row_of = [&](const TestCase& test) -> Row* {
    std::string id = test.id();
    const std::uint64_t hash = stable_hash(id);
    if (const auto found = places.find(hash); found != places.end()) return &rows[found->second];
    if (rows.size() == most_tests) return nullptr;
    places.emplace(hash, rows.size());
    return &rows.emplace_back(Row{std::move(id)});
  };
  for (const Excuse excuse : {Excuse::none, Excuse::expect}) {
    for (const std::uint32_t cell : cells) {
      const TestList& tests = record.cells[cell].outcome.tests;
      if (rows.size() == most_tests || (excuse == Excuse::expect && tests.counts().expected == 0)) continue;
      tests.for_each_failure([&](const TestCase& test) {
        Row* const row = test.excuse == excuse ? row_of(test) : nullptr;
        if (row != nullptr && row->error == 0) row->error = errors.number_of(one_line(test.message, 200));
      });
    }
  }
  for (const std::uint32_t cell : cells) {
    const TestList& tests = record.cells[cell].outcome.tests;
    if (rows.size() == most_tests || tests.counts().not_run == 0) continue;
    tests.for_each([&](const TestCase& test) {
      if (test.result == TestCase::Result::not_run) row_of(test);
    });
  }
  for (const std::uint32_t cell : cells) {
    const results::CellResult& result = record.cells[cell];
    const Outcome& outcome = result.outcome;
    if (outcome.tests.empty() && !outcome.is_partial()) {
      const bool is_unsupported = outcome.status == Status::unsupported;
      of_every_test.push_back(result_of(cell, is_unsupported ? Mark::unsupported : Mark::not_tested));
    }
    const Mark pass = mark_of_passed_tests(record.info_of(result), result);
    outcome.tests.for_each([&](const TestCase& test) {
      Row* const row = row_of(test);
      if (row == nullptr) return void(++results_left_out);
      const Mark mark = mark_of(test, pass);
      row->results = lists.extended(row->results, result_of(cell, mark));
      row->gravest = std::min(row->gravest, mark);
    });
    lists.end_round();
  }
  std::ranges::stable_sort(rows, {}, &Row::gravest);
}

TestTable::TestTable(const results::RunRecord& record, const Layout& layout, std::size_t most_tests)
    : layout_(layout),
      tests_(record, layout.cells, most_tests),
      columns_(grouped_by(layout.columns, layout.cells)) {
  for (const auto& [key, cells] : columns_) {
    for (const std::uint32_t cell : cells) column_of_cell_[cell] = of_every_test_.size();
    of_every_test_.emplace_back();
  }
  add_results(tests_.of_every_test, of_every_test_);
}

void TestTable::add_results(const std::vector<std::uint32_t>& results,
                            std::vector<MarkCounts>& entries) const {
  constexpr auto marks = static_cast<std::uint32_t>(mark_styles.size());
  for (const std::uint32_t result : results) ++entries[column_of_cell_.at(result / marks)][result % marks];
}

std::vector<std::string> TestTable::heading() const {
  std::vector<std::string> texts{"test"};
  for (const auto& [key, cells] : columns_) texts.push_back(column_heading(layout_, cells.front()));
  texts.emplace_back("first error");
  return texts;
}

std::vector<std::string> TestTable::row(std::size_t index) const {
  const TestRows::Row& test = tests_.rows[index];
  std::vector<MarkCounts> entries = of_every_test_;
  add_results(tests_.lists.items(test.results), entries);
  std::vector<std::string> texts{test.id};
  for (const MarkCounts& counts : entries)
    texts.push_back(counts == MarkCounts{} ? std::string(no_entry) : entry_text(counts));
  texts.push_back(tests_.errors.texts()[test.error]);
  return texts;
}

std::vector<std::string> TestTable::footnotes() const {
  if (tests_.results_left_out == 0) return {};
  return {fmt::format("Further tests, with {}, are left out. --format csv has them all.",
                      counted(tests_.results_left_out, "result"))};
}

}  // namespace gauntlet::report
