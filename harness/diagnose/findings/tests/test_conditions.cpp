#include "diagnose/findings/tests/test_conditions.hpp"

#include <map>
#include <unordered_map>

#include "diagnose/findings/explainer.hpp"
#include "diagnose/findings/version_columns.hpp"
#include "model/text.hpp"

namespace gauntlet::diagnose {
namespace {

using ConditionKind = TestCondition::Kind;

// These bound the work and the memory where thousands of tests fail each in their own cells.
constexpr std::size_t most_searches = 500;
constexpr std::size_t most_searched_rows = 2'000'000;
constexpr std::size_t most_conditions = 1000;

// The axes that deal out tests, as a `shard` does: cells that differ in nothing else have no test in common.
// A test may be in another shard in each configuration, and the shard would then seem to matter.
AxisNames axes_that_split_tests(const std::vector<Observation>& rows, const FailedTests& tests) {
  std::map<std::string, std::unordered_map<std::uint64_t, std::vector<std::size_t>>> by_axis;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (tests.samples[row].empty() || rows[row].outcome->is_partial()) continue;
    std::uint64_t all_terms = 0;
    for (const auto& entry : rows[row].cell->axes) all_terms += stable_hash(entry->id_term);
    for (const auto& entry : rows[row].cell->axes)
      by_axis[entry->axis][all_terms - stable_hash(entry->id_term)].push_back(row);
  }
  AxisNames splitting;
  for (const auto& [axis, families] : by_axis) {
    bool has_siblings = false;
    const bool shares_a_test = std::ranges::any_of(families, [&](const auto& family) {
      std::unordered_map<std::uint64_t, std::string_view> first_cell;
      for (const std::size_t row : family.second) {
        const std::string_view cell = rows[row].cell->id;
        has_siblings = has_siblings || cell != rows[family.second.front()].cell->id;
        for (const std::uint64_t test : tests.samples[row]) {
          if (first_cell.try_emplace(test, cell).first->second != cell) return true;
        }
      }
      return false;
    });
    if (has_siblings && !shares_a_test) splitting.insert(axis);
  }
  return splitting;
}

class ConditionFinder {
 public:
  ConditionFinder(const std::vector<Observation>& rows, const FailedTests& tests, ObservedVersions versions)
      : tests_(tests),
        versions_(versions),
        axes_(rows),
        whole_(axes_),
        splitting_(axes_that_split_tests(rows, tests)) {
    if (versions == ObservedVersions::count) whole_.add_columns(version_columns(axes_));
  }

  void add(const AlikeTests& group) {
    const RowSet failed = set_of(group.failed);
    const RowSet passed = set_of(group.passed);
    if (join_a_known_condition(group, failed, passed)) return;
    if (conditions_.size() >= most_conditions)
      return add_to({ConditionKind::not_sought, {}, {}, failed}, group);
    if (passed.empty()) {
      const ConditionKind kind = group.has_other_results ? ConditionKind::no_pass : ConditionKind::everywhere;
      return add_to({kind, {}, {}, failed, passed}, group);
    }
    auto known = searches_.find({group.failed, group.passed});
    if (known == searches_.end()) {
      if (searches_.size() == most_searches || searched_rows_ > most_searched_rows)
        return add_to({ConditionKind::not_sought, {}, {}, failed}, group);
      known =
          searches_.emplace(std::pair(group.failed, group.passed), search(failed, passed, splitting_)).first;
    }
    for (const TestCondition& condition : known->second) add_to(condition, group);
  }

  std::vector<TestCondition> finish() && {
    std::vector<TestCondition> all;
    for (Draft& draft : conditions_) {
      TestCondition& condition = draft.condition;
      if (condition.members.size() > 1 && !condition.finding.alternatives.empty()) search_again(condition);
      if (!condition.finding.when.empty())
        condition.finding.scope = axes_.when_of(axes_.region_around(condition.failed | condition.passed));
      all.push_back(std::move(condition));
    }
    return all;
  }

 private:
  struct Draft {
    TestCondition condition;
    RowSet rows_meeting_it{};
  };

  RowSet set_of(SharedLists::List list) const {
    RowSet set(axes_.rows().size());
    for (const std::uint32_t row : tests_.rows.items(list)) set.insert(row);
    return set;
  }

  // The table has only the axis values with which the tests ran, so no other can be named.
  std::vector<TestCondition> search(const RowSet& failed, const RowSet& passed, const AxisNames& ignored) {
    const std::vector<std::size_t> kept = axes_.rows_in(axes_.region_around(failed | passed)).rows();
    searched_rows_ += kept.size();
    std::vector<Observation> rows;
    RowSet own_failed(kept.size());
    RowSet own_passed(kept.size());
    for (const std::size_t row : kept) {
      if (failed.has(row)) own_failed.insert(rows.size());
      if (passed.has(row)) own_passed.insert(rows.size());
      rows.push_back(axes_.rows()[row]);
    }
    Explainer explainer(ResultTable(std::move(rows), std::move(own_passed), ignored), versions_);
    explainer.explain(std::move(own_failed));

    // Among many flaky tests, the failures of some always fit a few conditions. So one or two must do.
    const bool is_scattered = explainer.findings.size() > 2;
    std::vector<TestCondition> found;
    for (std::size_t at = 0; at < explainer.findings.size(); ++at) {
      Finding& finding = explainer.findings[at];
      if (is_scattered && explainer.bases[at].is_taken_on_trust) finding = {};
      RowSet its_rows(axes_.rows().size());
      for (const std::size_t row : explainer.bases[at].failures.rows()) its_rows.insert(kept[row]);
      const bool is_found = !finding.when.empty() || !finding.places.empty();
      finding.cell_ids = std::vector<std::string>();
      found.push_back({is_found ? ConditionKind::found : ConditionKind::no_pattern,
                       std::move(finding),
                       {},
                       std::move(its_rows),
                       passed});
    }
    return found;
  }

  // Together, the members may rule out explanations that fit the first alone. An axis that never varied for
  // the first only tells them apart.
  void search_again(TestCondition& condition) {
    if (searched_rows_ > 2 * most_searched_rows || condition.failed.meets(condition.passed)) return;
    const AlikeTests& first = *condition.members.front();
    const RowSet its_rows = set_of(first.failed) | set_of(first.passed);
    AxisNames ignored = splitting_;
    for (std::size_t number = 0; number < axes_.columns().size(); ++number) {
      const Column& column = axes_.columns()[number];
      if (column.name == column.axis && axes_.values_in(number, its_rows).size() == 1)
        ignored.insert(column.axis);
    }
    std::vector<TestCondition> found = search(condition.failed, condition.passed, ignored);
    if (found.size() == 1 && !found.front().finding.when.empty())
      condition.finding = std::move(found.front().finding);
  }

  static void add_member(TestCondition& condition, const AlikeTests& group, const RowSet& failed,
                         const RowSet& passed) {
    if (condition.members.back() != &group) condition.members.push_back(&group);
    condition.failed |= failed;
    if (!condition.finding.when.empty()) condition.passed |= passed;
  }

  bool join_a_known_condition(const AlikeTests& group, const RowSet& failed, const RowSet& passed) {
    for (auto [one, end] = by_origin_.equal_range(group.origin); one != end; ++one) {
      Draft& draft = conditions_[one->second];
      const RowSet& rows = draft.rows_meeting_it;
      if (draft.condition.finding.when.empty() || rows.meets(passed) || !(failed - rows).empty()) continue;
      add_member(draft.condition, group, failed, passed);
      return true;
    }
    return false;
  }

  void add_to(const TestCondition& found, const AlikeTests& group) {
    // Those that were not sought go together by their cause alone.
    const bool is_sought = found.kind != ConditionKind::not_sought;
    const std::int64_t origin = is_sought ? std::int64_t{group.origin} : -1 - static_cast<int>(group.cause);
    for (auto [one, end] = by_origin_.equal_range(origin); one != end; ++one) {
      Draft& draft = conditions_[one->second];
      const Finding& known = draft.condition.finding;
      if (draft.condition.kind != found.kind || known.when != found.finding.when ||
          known.places != found.finding.places)
        continue;
      return add_member(draft.condition, group, found.failed, found.passed);
    }
    by_origin_.emplace(origin, conditions_.size());
    Draft& draft = conditions_.emplace_back(Draft{found});
    draft.condition.members = {&group};
    draft.condition.example_row = found.failed.first();
    draft.rows_meeting_it = whole_.rows_where(found.finding.when);
  }

  const FailedTests& tests_;
  ObservedVersions versions_;
  ResultTable axes_;
  ResultTable whole_;  // with the observed versions
  AxisNames splitting_;
  std::vector<Draft> conditions_;
  std::multimap<std::int64_t, std::size_t> by_origin_;
  std::map<std::pair<SharedLists::List, SharedLists::List>, std::vector<TestCondition>> searches_;
  std::size_t searched_rows_ = 0;
};

}  // namespace

std::vector<TestCondition> find_test_conditions(const std::vector<Observation>& rows,
                                                const FailedTests& tests, ObservedVersions versions) {
  std::vector<const AlikeTests*> groups;
  groups.reserve(tests.groups.size());
  for (const AlikeTests& group : tests.groups) groups.push_back(&group);
  // The largest come first, in case the work runs out.
  std::ranges::stable_sort(groups, std::greater{}, &AlikeTests::failures);
  // Tests that never passed can only join the condition of others, so those must be known by then.
  const auto first_ones = std::span(groups).first(std::min(groups.size(), most_searches));
  std::ranges::stable_partition(first_ones, [](const AlikeTests* group) { return group->passed != 0; });

  ConditionFinder finder(rows, tests, versions);
  for (const AlikeTests* group : groups) finder.add(*group);
  return std::move(finder).finish();
}

}  // namespace gauntlet::diagnose
