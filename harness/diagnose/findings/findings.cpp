#include "diagnose/findings/findings.hpp"

#include <algorithm>
#include <iterator>
#include <map>

#include "diagnose/findings/explainer.hpp"
#include "diagnose/findings/failure_groups.hpp"
#include "diagnose/findings/tests/test_findings.hpp"
#include "model/ordered_groups.hpp"

namespace gauntlet::diagnose {
namespace {

// Beyond the largest groups, failures go together by their cause alone, which bounds the work and the report.
std::vector<RowSet> bounded_groups(const std::vector<Observation>& rows) {
  constexpr std::size_t most_groups = 24;
  std::vector<RowSet> groups;
  std::map<Cause, RowSet> rest;
  for (const std::vector<std::size_t>& group : group_failures(rows)) {
    const Cause cause = rows[group.front()].outcome->cause.value_or(Cause::test_failure);
    RowSet& set = groups.size() < most_groups ? groups.emplace_back(rows.size())
                                              : rest.try_emplace(cause, rows.size()).first->second;
    for (const std::size_t row : group) set.insert(row);
  }
  for (auto& entry : rest) groups.push_back(std::move(entry.second));
  return groups;
}

// For the failures that are not about a test.
std::vector<Finding> explain_cells(const std::vector<Observation>& rows, ObservedVersions versions) {
  const std::vector<RowSet> groups = bounded_groups(rows);
  if (groups.empty()) return {};
  Explainer explainer(ResultTable(rows), versions);
  const RowSet& passed = explainer.table().passed();
  RowSet judged = passed;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].outcome->status == Status::failed) judged.insert(row);
  }
  for (const RowSet& group : groups) {
    if (!passed.empty()) {
      explainer.explain(group);
    } else if (group == judged) {
      explainer.add(group, "fails in every cell that ran");
    } else {
      explainer.add(group, "no cell passed, so nothing shows what it depends on" +
                               explainer.common_text(group, judged));
    }
  }
  return std::move(explainer.findings);
}

}  // namespace

std::vector<Finding> find_explanations(std::span<const Observation> observations, ObservedVersions versions) {
  OrderedGroups<std::vector<Observation>> suites;
  for (const Observation& observation : observations) suites[observation.cell->suite].push_back(observation);
  std::vector<Finding> findings;
  for (auto& [name, rows] : suites) {
    if (std::ranges::none_of(rows,
                             [](const Observation& row) { return row.outcome->status == Status::failed; })) {
      continue;
    }
    // Cells end in any order, and the findings must not depend on it.
    std::ranges::stable_sort(rows, {}, [](const Observation& row) { return std::string_view(row.cell->id); });
    std::ranges::move(explain_cells(rows, versions), std::back_inserter(findings));
    std::ranges::move(explain_tests(rows, versions), std::back_inserter(findings));
  }
  return findings;
}

}  // namespace gauntlet::diagnose
