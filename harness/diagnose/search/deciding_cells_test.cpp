#include "diagnose/search/deciding_cells.hpp"

#include <gmock/gmock.h>

#include <set>

#include "diagnose/test_helpers.hpp"

namespace gauntlet::test {
namespace {

using namespace testing;

// Takes cells out of `cells` until every pair of values is in one of them.
std::vector<Cell> take_pairwise_sample(std::vector<Cell>& cells) {
  std::set<std::pair<const AxisValue*, const AxisValue*>> covered;
  const auto new_pairs = [&](const Cell& cell) {
    std::vector<std::pair<const AxisValue*, const AxisValue*>> pairs;
    for (std::size_t first = 0; first < cell.axes.size(); ++first) {
      for (std::size_t second = 0; second < first; ++second) {
        const std::pair pair(cell.axes[first].get(), cell.axes[second].get());
        if (!covered.contains(pair)) pairs.push_back(pair);
      }
    }
    return pairs;
  };
  for (std::vector<Cell> sample;;) {
    std::vector<std::size_t> gains;
    gains.reserve(cells.size());
    for (const Cell& cell : cells) gains.push_back(new_pairs(cell).size());
    const auto best = cells.begin() + (std::ranges::max_element(gains) - gains.begin());
    const auto pairs = new_pairs(*best);
    if (pairs.empty()) return sample;
    covered.insert(pairs.begin(), pairs.end());
    sample.push_back(*best);
    cells.erase(best);
  }
}

// Plants conditions of one or two terms, and runs deciding cells after a pairwise sample until none come.
void expect_convergence(
    const std::function<std::vector<Cell>(const Results&, const std::vector<Cell>&)>& candidates_for) {
  const auto axes = lettered_axes({3, 3, 2, 3, 2, 3});
  std::vector<Cell> others = product_of(axes);
  const std::vector<Cell> sample = take_pairwise_sample(others);
  std::mt19937 random = seeded(5);
  for (int round = 0; round < 30; ++round) {
    const When planted = random_when(axes, 1 + round % 2, random);
    Results results(sample, [&](const Cell& cell) { return fails_if(meets(cell, planted)); });
    for (std::vector<Cell> unrun = others;;) {
      const std::vector<Cell> candidates = candidates_for(results, unrun);
      const auto chosen = diagnose::deciding_cells(results.findings(), candidates);
      if (chosen.empty()) break;
      for (const std::size_t index : chosen) {
        results.run(candidates[index]);
        ASSERT_EQ(std::erase_if(unrun, [&](const Cell& cell) { return cell.id == candidates[index].id; }), 1);
      }
    }
    EXPECT_THAT(whens_of(results.findings()), ElementsAre(spelled(planted)));
    EXPECT_LE(results.observations.size() - sample.size(), 20) << spelled(planted);
  }
}

TEST(DecidingCells, ConvergeOnPlantedConditions) {
  expect_convergence([](const Results&, const std::vector<Cell>& unrun) { return unrun; });
}

TEST(DecidingCells, ConvergeWithNeighboursAsCandidates) {
  expect_convergence([](const Results& results, const std::vector<Cell>&) {
    std::map<std::string, Cell> by_id;
    for (const Finding& finding : results.findings()) {
      for (const Axes& axes : diagnose::neighbours_to_try(finding, results.observations)) {
        const Cell cell = make_cell(finding.suite, axes);
        by_id.emplace(cell.id, cell);
      }
    }
    std::vector<Cell> cells;
    cells.reserve(by_id.size());
    for (const auto& entry : by_id) cells.push_back(entry.second);
    return cells;
  });
}

TEST(DecidingCells, LookBehindAFailureThatMasksAnother) {
  const When first{{"a", {"v0"}}, {"b", {"v0"}}};
  const When masked{{"c", {"v1", "v2"}}, {"d", {"v1"}}};
  std::vector<Cell> unrun = product_of(lettered_axes({3, 3, 3, 3, 2}));
  Results results(take_pairwise_sample(unrun), [&](const Cell& cell) {
    return meets(cell, first) ? failure(Cause::timeout) : fails_if(meets(cell, masked));
  });
  for (auto chosen = diagnose::deciding_cells(results.findings(), unrun); !chosen.empty();
       chosen = diagnose::deciding_cells(results.findings(), unrun)) {
    results.run(unrun[chosen.front()]);
    unrun.erase(unrun.begin() + static_cast<std::ptrdiff_t>(chosen.front()));
  }
  EXPECT_THAT(whens_of(results.findings()), UnorderedElementsAre(spelled(first), spelled(masked)));
}

TEST(DecidingCells, HalveTheExplanationsWithEachCell) {
  const auto axes = lettered_axes(std::vector(8, 2));
  Finding finding{.suite = "s", .when = {{"a", {"v1"}}}};
  for (const AxisTerm& axis : std::span(axes).subspan(1))
    finding.alternatives.push_back({{axis.axis, {"v1"}}});
  EXPECT_THAT(diagnose::deciding_cells({finding}, product_of(axes)), SizeIs(3));
  EXPECT_THAT(diagnose::deciding_cells({finding}, product_of(axes, "other")), IsEmpty());
  finding.alternatives.clear();
  EXPECT_THAT(diagnose::deciding_cells({finding}, product_of(axes)), IsEmpty());
}

}  // namespace
}  // namespace gauntlet::test
