#include "covering/row_solver.hpp"

#include <fmt/format.h>

#include <utility>

namespace gauntlet::covering {

RowSolver::RowSolver(std::vector<int> sizes, std::vector<RowPattern> forbidden, std::vector<RowCheck> checks,
                     SourcePosition position)
    : sizes_(std::move(sizes)),
      forbidden_(std::move(forbidden)),
      position_(std::move(position)),
      checks_by_axis_(sizes_.size()),
      patterns_per_value_(sizes_.size()) {
  for (const int size : sizes_) forbidden_by_value_.emplace_back(size);
  for (int index = 0; index < std::ssize(forbidden_); ++index) {
    for (const RowPattern::Term& term : forbidden_[index].terms) {
      for (const int value : term.values) {
        std::vector<int>& patterns = forbidden_by_value_[term.axis][value];
        patterns.push_back(index);
        patterns_per_value_[term.axis] =
            std::max(patterns_per_value_[term.axis], static_cast<int>(patterns.size()));
      }
    }
  }
  for (RowCheck& check : checks) {
    for (const int axis : check.axes) checks_by_axis_[axis].push_back(static_cast<int>(checks_.size()));
    checks_.push_back({std::move(check)});
  }
}

bool RowSolver::CachedCheck::rejects(const Row& row) {
  constexpr std::size_t most_verdicts = 1 << 17;
  if (verdicts.size() == most_verdicts) verdicts.clear();
  std::u32string key(check.axes.size(), 0);
  std::ranges::transform(check.axes, key.begin(), [&](int axis) { return static_cast<char32_t>(row[axis]); });
  const auto [verdict, is_new] = verdicts.try_emplace(std::move(key));
  if (is_new) verdict->second = check.rejects(row);
  return verdict->second;
}

// Late axes are acquitted first, which lets the search jump further back.
RowSolver::AxisSet RowSolver::CachedCheck::culprits(Row row) {
  AxisSet needed;
  for (std::size_t at = check.axes.size(); at-- > 0;) {
    const int axis = check.axes[at];
    const int value = std::exchange(row[axis], unset);
    if (value == unset || rejects(row)) continue;
    row[axis] = value;
    needed.set(axis);
  }
  return needed;
}

// The axes whose values together break a constraint on this one.
std::optional<RowSolver::AxisSet> RowSolver::objection(const Row& row, int axis, bool wants_culprits) {
  for (const int index : forbidden_by_value_[axis][row[axis]]) {
    ++steps_;
    if (!forbidden_[index].matches(row)) continue;
    AxisSet culprits;
    for (const RowPattern::Term& term : forbidden_[index].terms) culprits.set(term.axis);
    return culprits;
  }
  for (const int index : checks_by_axis_[axis]) {
    CachedCheck& cached = checks_[index];
    steps_ += cached.check.axes.size();
    if (!cached.rejects(row)) continue;
    if (!wants_culprits) return AxisSet{};
    steps_ += cached.check.axes.size() * cached.check.axes.size();
    return cached.culprits(row);
  }
  return std::nullopt;
}

// Fills the row from this axis on, or returns the axes whose values make that impossible. The search
// jumps straight back to the last of those, so axes that have no part in a conflict cost nothing.
std::optional<RowSolver::AxisSet> RowSolver::fill(Row& row, int axis, const Row& hint,
                                                  const RowPattern& within) {
  while (axis < std::ssize(row) && row[axis] != unset) ++axis;
  if (axis == std::ssize(row)) return std::nullopt;
  const RowPattern::Term* wanted = within.term_for(axis);
  AxisSet blamed;
  for (int offset = 0; offset < sizes_[axis]; ++offset) {
    if (++steps_ > limits::search_steps) {
      throw InputError(position_,
                       fmt::format("finding one cell that is not excluded takes more than {} steps; "
                                   "split the matrix into a list of smaller ones",
                                   limits::search_steps));
    }
    row[axis] = (hint[axis] + offset) % sizes_[axis];
    if (wanted != nullptr && !wanted->accepts(row[axis])) continue;
    auto culprits = objection(row, axis, true);
    if (!culprits) culprits = fill(row, axis + 1, hint, within);
    if (!culprits) return std::nullopt;
    if (!culprits->test(axis)) {
      blamed = *culprits;
      break;
    }
    blamed |= *culprits;
  }
  row[axis] = unset;
  return blamed.reset(axis);
}

std::optional<Row> RowSolver::search(Row row, const Row& hint, const RowPattern& within) {
  if (std::ranges::any_of(checks_, [&](CachedCheck& cached) { return cached.rejects(row); }))
    return std::nullopt;
  for (int axis = 0; axis < std::ssize(row); ++axis) {
    if (row[axis] != unset && !allows(row, axis)) return std::nullopt;
  }
  steps_ = 0;
  if (fill(row, 0, hint, within)) return std::nullopt;
  return row;
}

std::optional<Row> RowSolver::complete(Row row, const Row& hint) {
  return search(std::move(row), hint, {});
}

bool RowSolver::has_row_matching(const RowPattern& pattern) {
  Row row(sizes_.size(), unset);
  for (const RowPattern::Term& term : pattern.terms) {
    if (term.values.empty()) return false;
    if (term.values.size() == 1) row[term.axis] = term.values.front();
  }
  return search(std::move(row), Row(sizes_.size()), pattern).has_value();
}

}  // namespace gauntlet::covering
