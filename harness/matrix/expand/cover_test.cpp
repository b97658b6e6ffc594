#include <fmt/format.h>

#include <set>

#include "matrix/test_helpers.hpp"
#include "model/text.hpp"

namespace gauntlet::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct AlikeAxes {
  int values;
  int count;
};

std::string model_yaml(const std::vector<AlikeAxes>& model) {
  std::string yaml = "matrix:\n";
  int axis = 0;
  for (const auto& [values, count] : model) {
    std::string list;
    for (int value = 0; value < values; ++value) list += fmt::format("{},", value);
    for (int left = count; left > 0; --left) yaml += fmt::format("  a{}: [{}]\n", axis++, list);
  }
  return yaml;
}

std::vector<std::string> cover_ids(const matrix::MatrixFile& file, int strength,
                                   const std::vector<std::string>& only = {}) {
  matrix::Coverage coverage{strength};
  for (const std::string& text : only) coverage.only.push_back(Condition::parse(text));
  std::vector<std::string> found;
  for (const Cell& cell : matrix::expand(file, coverage)) found.push_back(cell.id);
  return found;
}

void expect_pairwise_in(std::size_t most_cells, const std::vector<AlikeAxes>& model) {
  const matrix::MatrixFile file = parse(model_yaml(model));
  const std::vector<Cell> cells = matrix::expand(file, {2});
  EXPECT_LE(cells.size(), most_cells);
  const std::vector<matrix::MatrixAxis>& axes = file.suites.at(0).matrix.blocks.at(0).axes;
  for (std::size_t left = 0; left < axes.size(); ++left) {
    for (std::size_t right = 0; right < left; ++right) {
      std::set<std::string> pairs;
      for (const Cell& cell : cells) pairs.insert(cell.axes[left]->id_term + cell.axes[right]->id_term);
      ASSERT_EQ(pairs.size(), axes[left].values.size() * axes[right].values.size());
    }
  }
}

TEST(Cover, IsNoLargerThanPicts) {
  expect_pairwise_in(9, {{3, 4}});
  expect_pairwise_in(18, {{3, 13}});
  expect_pairwise_in(37, {{4, 15}, {3, 17}, {2, 29}});
  expect_pairwise_in(27, {{4, 1}, {3, 39}, {2, 35}});
  expect_pairwise_in(15, {{2, 100}});
  expect_pairwise_in(210, {{10, 20}});
}

TEST(Cover, IsOptimalWhereAConstructionIs) {
  for (const int order : {4, 5, 7, 8, 9, 16})
    expect_pairwise_in(static_cast<std::size_t>(order) * order, {{order, order + 1}});
  expect_pairwise_in(120, {{10, 1}, {12, 1}, {6, 1}});
  expect_pairwise_in(10, {{2, 126}});
  EXPECT_EQ(cover_ids(parse(model_yaml({{5, 6}})), 3).size(), 125);
}

// A change here changes which cells every user's shards and earlier results hold.
TEST(Cover, IsTheSameOnEveryMachine) {
  const matrix::MatrixFile file = parse(model_yaml({{4, 3}, {3, 6}, {2, 2}}) + "  exclude: [{a0: 1, a3: 2}]");
  EXPECT_EQ(hex_digest(join(cover_ids(file, 2))), "32bbd16fdcff32bc");
}

TEST(Cover, TakesEachSuitesOwnStrengthUnlessOneIsGiven) {
  matrix::MatrixFile file = parse("suites: {one: &s {matrix: {a: [0, 1], b: [0, 1], c: [0, 1]}}, all: *s}");
  Suite covered = *file.suites.at(0).suite;
  covered.cover = 1;
  file.suites.at(0).suite = std::make_shared<const Suite>(covered);
  EXPECT_EQ(cover_ids(file, 0).size(), 2 + 8);
  EXPECT_EQ(cover_ids(file, 2).size(), 4 + 4);
  EXPECT_EQ(cover_ids(file, 1000).size(), 8 + 8);
  EXPECT_EQ(matrix::expand(file).size(), 8 + 8);
}

TEST(Cover, FindsAnIdInAProductTooLargeToList) {
  const matrix::MatrixFile file = parse(model_yaml({{2, 100}}) + "  exclude: [{a0: 0, a1: 0}]");
  Axes axes;
  for (int axis = 0; axis < 100; ++axis)
    axes.push_back(scalar_axis(fmt::format("a{}", axis), axis % 7 == 0 ? "1" : "0"));
  const std::string id = make_cell("m", axes).id;
  EXPECT_THAT(cover_ids(file, 2, {id}), ElementsAre(id));
  EXPECT_THAT(cover_ids(file, 0, {id}), ElementsAre(id));
  EXPECT_THAT(cover_ids(file, 1, {id, "a0=0"}), Contains(id));
  axes[0] = scalar_axis("a0", "0");
  EXPECT_THAT(cover_ids(file, 2, {make_cell("m", axes).id, "m[a0=1]", "other" + id}), IsEmpty());
}

TEST(Cover, ReadsObjectsAndEscapesInIdsAndTerms) {
  const matrix::MatrixFile file =
      parse("matrix: {a: ['x,b=1 ', y], b: [1, 2], c: [{a: y, b: 1, d: 0}, {b: 2}]}");
  for (const Cell& cell : matrix::expand(file))
    EXPECT_THAT(cover_ids(file, 1, {cell.id}), ElementsAre(cell.id));
  EXPECT_THAT(cover_ids(file, 2, {"suite=m,c.d!=0,a=y,b>1"}), ElementsAre("m[a=y,b=2,c={b=2}]"));
}

TEST(Cover, LetsValuesThatAreStillToBeDiscoveredBeAnything) {
  const matrix::MatrixFile file =
      parse("{run: x, matrix: {cuda: [installed, 12.6], arch: present, a: [0, 1]}}");
  const auto expected = ElementsAre("m[a=1,arch=present,cuda=installed]");
  EXPECT_THAT(cover_ids(file, 2, {"cuda>=13,arch=sm_90,a=1"}), expected);
  EXPECT_THAT(cover_ids(file, 2, {"m[a=1,arch=sm_90,cuda=13.0]"}), expected);
}

TEST(Cover, KeepsACellForAValueOnlyIfNoBlockCanRunIt) {
  const std::string old_toolkit = "run: x\nmatrix:\n- {cuda: [12.4, 12.6], arch: [sm_90, sm_120]}\n";
  EXPECT_THAT(cover_ids(parse(old_toolkit), 2),
              ElementsAre("m[arch=sm_90,cuda=12.4]", "m[arch=sm_120,cuda=12.4]", "m[arch=sm_90,cuda=12.6]"));
  EXPECT_THAT(cover_ids(parse(old_toolkit + "- {cuda: 12.8, arch: sm_120}"), 2),
              ElementsAre("m[arch=sm_90,cuda=12.4]", "m[arch=sm_90,cuda=12.6]", "m[arch=sm_120,cuda=12.8]"));
}

TEST(Cover, LeavesWhatItCannotReadUnconstrained) {
  EXPECT_EQ(cover_ids(parse("{run: x, matrix: {cuda: [12.6, 12.8], arch: [x86_64, sm_120]}}"), 2).size(), 3);
  EXPECT_EQ(cover_ids(parse("matrix: {cuda: [12.6, 12.8], arch: [sm_90, sm_120]}"), 2).size(), 4);
  EXPECT_EQ(cover_ids(parse("{run: x, matrix: {transport: [p2p, ib], cuda: [12, 13]}}"), 2).size(), 4);
  EXPECT_EQ(cover_ids(parse("{run: x, matrix: {nodes: [1, 2], cuda: [12, 13]}}"), 2).size(), 4);
  EXPECT_THAT(cover_ids(parse("run: x"), 2), ElementsAre("m[]"));
}

TEST(Cover, SeesConflictsBetweenDistantAxesWithoutTryingThoseBetween) {
  const matrix::MatrixFile file =
      parse(model_yaml({{2, 100}}) + "  exclude: [{a0: 1, a99: 0}, {a98: 0, a99: 1}, " +
            "{a98: 1, a99: 1}]\n  include: [{a0: 1}]");
  const std::vector<std::string> found = cover_ids(file, 1);
  ASSERT_EQ(found.size(), 3);
  EXPECT_EQ(found.back(), "m[a0=1]");
}

TEST(Cover, RefusesWhatIsBeyondItsLimits) {
  const auto error_for = [](const std::string& yaml, int strength) {
    return error_of([&] { matrix::expand(parse(yaml), {strength}); });
  };
  EXPECT_THAT(error_for(model_yaml({{2, 100}}), 4), HasSubstr("limit of 2000000 combinations"));
  EXPECT_THAT(error_for(model_yaml({{2, 100}}), 50), HasSubstr("limit of 2000000 combinations"));
  EXPECT_THAT(error_for(model_yaml({{2, 100}}), 100), HasSubstr("limit of 10000000 cells"));
  EXPECT_THAT(error_for(model_yaml({{500, 2}, {2, 50}}), 2), HasSubstr("limit of 50000000 combinations"));
  EXPECT_THAT(error_for("matrix: {a: [1], exclude: [{a: 1}]}", 2), HasSubstr("leaves this matrix no cell"));

  // Twelve axes that must all differ, with eleven values.
  std::string pigeonholes = model_yaml({{11, 12}}) + "  exclude:\n";
  for (int entry = 0; entry < 12 * 12 * 11; ++entry) {
    const int left = entry % 12;
    const int right = entry / 12 % 12;
    if (left < right) pigeonholes += fmt::format("  - {{a{0}: {2}, a{1}: {2}}}\n", left, right, entry / 144);
  }
  EXPECT_THAT(error_for(pigeonholes, 2), HasSubstr("more than 50000000 steps"));
}

}  // namespace
}  // namespace gauntlet::test
