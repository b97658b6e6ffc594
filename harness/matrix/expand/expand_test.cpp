#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <rapidcheck.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "matrix/checks/condition_checks.hpp"
#include "matrix/test_helpers.hpp"
#include "model/text.hpp"

namespace gauntlet::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

json as_json(const Value& value) {
  if (value.kind == Value::Kind::scalar) return value.text;
  json object;
  for (const auto& [key, member] : value.members) object[key] = as_json(member);
  return object;
}

std::string product_of_tens(int axes, const std::string& suffix = "") {
  std::string yaml = "matrix:\n";
  for (int axis = 0; axis < axes; ++axis)
    yaml += fmt::format("  a{}{}: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]\n", axis, suffix);
  return yaml;
}

TEST(Expand, GivesTheSampleMatricesTheirCellsInOrder) {
  int samples = 0;
  for (const auto& entry : std::filesystem::directory_iterator(GAUNTLET_SOURCE_DIR "/tests/data/matrices")) {
    std::filesystem::path path = entry.path();
    if (path.extension() != ".yaml") continue;
    json cells = json::array();
    for (const Cell& cell : matrix::expand(matrix::load_matrix_file(path))) {
      json& axes = cells.emplace_back();
      for (const auto& axis : cell.axes) axes[axis->axis] = as_json(axis->value);
    }
    EXPECT_EQ(cells.dump(), json::parse(std::ifstream(path.replace_extension("expected.json"))).dump())
        << path;
    ++samples;
  }
  EXPECT_GT(samples, 0);
}

TEST(Expand, IncludeExtendsMatchingCellsOrMakesItsOwn) {
  EXPECT_THAT(ids(R"(matrix:
  os: [linux, mac]
  cc: [gcc, clang]
  exclude: [{OS: Mac, cc: gcc}]
  include:
    - {opt: O2}
    - {CC: Clang, opt: O3}
    - {os: mac, cc: gcc}
    - {os: bsd}
    - {os: bsd, opt: O0}
)"),
              ElementsAre("m[cc=gcc,opt=O2,os=linux]", "m[cc=clang,opt=O3,os=linux]",
                          "m[cc=clang,opt=O3,os=mac]", "m[cc=gcc,os=mac]", "m[os=bsd]", "m[opt=O0,os=bsd]"));
  EXPECT_THAT(ids("matrix: {include: [{a: 1}, {b: [2, 3]}]}"), ElementsAre("m[a=1]", "m[b=[2,3]]"));
}

TEST(Expand, KeepsIdenticalCellsOnce) {
  EXPECT_THAT(ids("matrix: [{a: [1, 1, 2], b: x}, {b: x, a: [2, 3]}]"),
              ElementsAre("m[a=1,b=x]", "m[a=2,b=x]", "m[a=3,b=x]"));
}

TEST(Expand, GivesACommandWithoutAMatrixOneCell) {
  EXPECT_THAT(ids("run: make"), ElementsAre("m[]"));
}

TEST(Expand, KeepsIdsWhenTheFileIsReordered) {
  EXPECT_THAT(ids("matrix: {a: [1, 2], t: [{x: 1, y: 2}, 3]}"),
              testing::UnorderedElementsAreArray(ids("matrix: {t: [3, {y: 2, x: 1}], a: [2, 1]}")));
}

TEST(Expand, RefusesBadMatrices) {
  expect_errors(
      ids, {
               {"matrix: {}", 1, "no axis"},
               {"matrix: []", 1, "empty list"},
               {"matrix:\n  a: []", 2, "'a' is an empty list"},
               {"matrix:\n  a:\nnull: 1", 2, "'a' has no value"},
               {"matrix:\n  a:\n    - 1\n    - # none\n\n    - 2", 4, "an item of 'a' has no value"},
               {"matrix:\n  env: {A: 1}", 2, "must be a list"},
               {"matrix:\n  cuda: 1\n  CUDA: 2", 3, "duplicate key 'CUDA'"},
               {"matrix:\n  a: 1\n  excludes:\n    - {a: 1}", 3, "did you mean 'exclude'?"},
               {"matrix:\n  python: 1\n  exclude:\n    - {pyhton: 1}", 4, "did you mean 'python'?"},
               {"matrix:\n  t: [{cuda: 1}]\n  exclude:\n    - {t: {cdua: 1}}", 4, "did you mean 't.cuda'?"},
               {"matrix:\n  a: [1, 2, 3]\n  exclude:\n    - {a: [1, 2]}", 4, "an entry for each"},
               {"matrix:\n  a: 1\n  include:\n    - {}", 4, "is empty"},
               {"run: a\nmatrix:\n  a: 1\n  exclude: [{a: 1}]", 2, "no cell"},
           });
}

TEST(Expand, EnforcesItsLimitsWhereLoadingDoesNot) {
  EXPECT_EQ(parse(product_of_tens(12)).suites.at(0).matrix.blocks.at(0).axes.size(), 12);
  expect_errors(
      ids, {
               {product_of_tens(12), 2, "1000000000000 cells"},
               {product_of_tens(200), 2, "the limit is 10000000"},
               {product_of_tens(300), 2, "the limit is 256"},
               {product_of_tens(7, std::string(200, 'n')), 3, "more than 4 GiB"},
               {product_of_tens(7) + "  exclude: [" + join(std::vector<std::string>(101, "{a0: 0}")) + "]", 9,
                "100000000 steps"},
           });
}

using Row = std::map<std::string, int>;

std::string as_yaml(const std::vector<Row>& rows) {
  return json(rows).dump();
}

std::vector<std::string> expand_by_brute_force(const Row& sizes, const std::vector<Row>& exclude,
                                               const std::vector<Row>& include) {
  std::vector<Row> rows{{}};
  for (const auto& [axis, size] : sizes) {
    std::vector<Row> longer;
    for (const Row& row : rows) {
      for (int value = 0; value < size; ++value) longer.emplace_back(row)[axis] = value;
    }
    rows = longer;
  }
  const auto fits = [&](const Row& entry, const Row& row) {
    return std::ranges::all_of(entry, [&](const auto& term) {
      return !sizes.contains(term.first) || row.at(term.first) == term.second;
    });
  };
  for (const Row& entry : exclude) std::erase_if(rows, [&](const Row& row) { return fits(entry, row); });
  const std::size_t originals = rows.size();
  for (const Row& entry : include) {
    bool matched = false;
    for (std::size_t index = 0; index < originals; ++index) {
      if (!fits(entry, rows[index])) continue;
      matched = true;
      for (const auto& [axis, value] : entry) rows[index][axis] = value;
    }
    if (!matched && std::ranges::count(rows, entry) == 0) rows.push_back(entry);
  }
  std::vector<std::string> found;
  for (const Row& row : rows) {
    std::vector<std::string> terms;
    for (const auto& [axis, value] : row) terms.push_back(fmt::format("{}={}", axis, value));
    found.push_back("m[" + join(terms, ",") + "]");
  }
  return found;
}

int below(int limit) {
  return *rc::gen::resize(100, rc::gen::inRange(0, limit));
}

std::vector<Row> random_entries(std::string_view axes) {
  std::vector<Row> entries(below(4));
  for (Row& entry : entries) {
    for (int terms = 1 + below(3); terms > 0; --terms)
      entry[{axes[below(static_cast<int>(axes.size()))]}] = below(4);
  }
  return entries;
}

TEST(Expand, AgreesWithBruteForce) {
  EXPECT_TRUE(rc::check([] {
    const Row sizes{{"a", 1 + below(3)}, {"b", 1 + below(3)}, {"c", 1 + below(3)}};
    const std::vector<Row> exclude = random_entries("abc");
    const std::vector<Row> include = random_entries("abcxy");
    std::string yaml =
        fmt::format("matrix:\n  exclude: {}\n  include: {}\n", as_yaml(exclude), as_yaml(include));
    for (const auto& [axis, size] : sizes)
      yaml += fmt::format("  {}: [{}]\n", axis, std::string_view("0,1,2").substr(0, 2 * size - 1));
    const std::vector<std::string> expected = expand_by_brute_force(sizes, exclude, include);
    RC_PRE(!expected.empty());
    RC_ASSERT(ids(yaml) == expected);
  }));
}

TEST(Selection, RefusesAnAxisThatNoCellHas) {
  const std::vector<Cell> cells = matrix::expand(parse("matrix: [{python: 3}, {tools: [{cuda: 13}]}]"));
  const auto error_for = [&](std::string_view text) {
    return error_of([&] { matrix::check_axes_exist({Condition::parse(text)}, cells); });
  };
  EXPECT_EQ(error_for("suite=m,Python=3,tools.cuda>12"), "no error");
  EXPECT_THAT(error_for("pyhton!=3"), HasSubstr("no cell has the axis 'pyhton'; did you mean 'python'?"));
  EXPECT_THAT(error_for("os=linux"), HasSubstr("the axes are python, suite, tools, tools.cuda"));
}

}  // namespace
}  // namespace gauntlet::test
