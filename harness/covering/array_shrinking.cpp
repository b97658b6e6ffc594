#include <limits>
#include <utility>

#include "covering/array_search.hpp"
#include "covering/seeded_random.hpp"

namespace gauntlet::covering {
namespace {

// A tabu search: drops a row, changes single entries until every tuple is covered again, and so on.
class ArrayShrinking {
 public:
  ArrayShrinking(std::vector<Row> rows, const TupleSpace& space, Columns& columns, std::int64_t effort)
      : space_(&space),
        columns_(&columns),
        rows_(std::move(rows)),
        counts_(space.tuples()),
        places_(space.tuples()),
        frozen_until_(rows_.size(), std::vector<std::int64_t>(columns.sizes().size())),
        effort_left_(effort) {
    for (const Row& row : rows_) space.for_tuples_of(row, [&](int tuple) { ++counts_[tuple]; });
  }

  std::vector<Row> shrink() {
    const std::size_t fewest = fewest_rows_possible(rows_, *space_);
    std::vector<Row> best = rows_;
    while (best.size() > fewest && effort_left_ > 0) {
      drop_least_useful_row();
      while (!missing_.empty() && effort_left_ > 0) cover(missing_[random_.below(missing_.size())]);
      if (missing_.empty()) best = rows_;
    }
    return best;
  }

 private:
  struct Change {
    int row = 0;
    int column = 0;
    int value = 0;
  };

  // The effort that takes as long as a step's bookkeeping, as asking the solver, and as its testing a
  // pattern.
  static constexpr int step_effort = 30;
  static constexpr int solver_effort = 60;
  static constexpr int pattern_effort = 5;

  static constexpr int dead_ends_per_jump = 10;

  void gain(int tuple) {
    if (counts_[tuple]++ > 0) return;
    places_[missing_.back()] = places_[tuple];
    missing_[places_[tuple]] = missing_.back();
    missing_.pop_back();
  }

  void lose(int tuple) {
    if (--counts_[tuple] > 0) return;
    places_[tuple] = static_cast<int>(missing_.size());
    missing_.push_back(tuple);
  }

  void drop_least_useful_row() {
    std::vector<int> uses(rows_.size());
    for (std::size_t at = 0; at < rows_.size(); ++at)
      space_->for_tuples_of(rows_[at], [&](int tuple) { uses[at] += counts_[tuple] == 1 ? 1 : 0; });
    std::swap(rows_[std::ranges::min_element(uses) - uses.begin()], rows_.back());
    space_->for_tuples_of(rows_.back(), [&](int tuple) { lose(tuple); });
    rows_.pop_back();
    effort_left_ -= std::ssize(rows_) * (space_->groups() + step_effort);
  }

  // Tuples gained, less tuples lost.
  int benefit(const Change& change) {
    const Row& row = rows_[change.row];
    const int before = row[change.column];
    int sum = 0;
    space_->for_groups_of(row, change.column, [&](int base, int stride) {
      sum += int{counts_[base + change.value * stride] == 0} - int{counts_[base + before * stride] == 1};
    });
    effort_left_ -= space_->groups_per_column();
    return sum;
  }

  bool is_feasible(const Change& change) {
    if (!columns_->constrains(change.column)) return true;
    effort_left_ -= solver_effort + pattern_effort * columns_->patterns_per_value(change.column);
    Row& row = rows_[change.row];
    const int before = std::exchange(row[change.column], change.value);
    const bool allowed = columns_->allows(row, change.column);
    row[change.column] = before;
    return allowed;
  }

  void apply(const Change& change) {
    Row& row = rows_[change.row];
    const int before = std::exchange(row[change.column], change.value);
    space_->for_groups_of(row, change.column, [&](int base, int stride) {
      gain(base + change.value * stride);
      lose(base + before * stride);
    });
    frozen_until_[change.row][change.column] = step_ + 2 + random_.below(3);
    effort_left_ -= 2 * std::int64_t{space_->groups_per_column()};
  }

  // By the best change to a row that lacks only one of its values.
  void cover(int tuple) {
    const auto settings = space_->settings(tuple);
    ++step_;
    effort_left_ -= step_effort + std::ssize(rows_) * std::ssize(settings);
    std::optional<Change> best;
    int best_benefit = std::numeric_limits<int>::min();
    const int height = static_cast<int>(rows_.size());
    for (int left = height, row = random_.below(height); left > 0;
         --left, row = row + 1 < height ? row + 1 : 0) {
      Change change;
      int differences = 0;
      for (const auto& [column, value] : settings) {
        if (rows_[row][column] == value) continue;
        change = {row, column, value};
        ++differences;
      }
      if (differences != 1 || frozen_until_[row][change.column] > step_) continue;
      const int its_benefit = benefit(change);
      if (its_benefit <= best_benefit || !is_feasible(change)) continue;
      best = change;
      best_benefit = its_benefit;
    }
    if (best) {
      apply(*best);
    } else if (random_.below(dead_ends_per_jump) == 0) {
      force(settings);
    }
  }

  // Constraints may tie entries together, so that no single change leads to the tuple.
  void force(const std::vector<TupleSpace::Setting>& settings) {
    const int row = random_.below(rows_.size());
    Row wanted(rows_[row].size(), unset);
    for (const auto& [column, value] : settings) wanted[column] = value;
    wanted = *columns_->complete(wanted, rows_[row]);
    // All at once, because the rows in between may have infeasible tuples.
    space_->for_tuples_of(wanted, [&](int tuple) { gain(tuple); });
    space_->for_tuples_of(rows_[row], [&](int tuple) { lose(tuple); });
    effort_left_ -= solver_effort * std::ssize(wanted) + 2 * std::int64_t{space_->groups()};
    rows_[row] = std::move(wanted);
  }

  const TupleSpace* space_;
  Columns* columns_;
  std::vector<Row> rows_;
  std::vector<int> counts_;                              // of the rows that have each tuple
  std::vector<int> missing_;                             // feasible tuples that no row has now
  std::vector<int> places_;                              // of each of those in that list
  std::vector<std::vector<std::int64_t>> frozen_until_;  // so that a change is not undone at once
  std::int64_t step_ = 0;
  std::int64_t effort_left_;
  SeededRandom random_;
};

}  // namespace

std::vector<Row> shrink_array(std::vector<Row> rows, const TupleSpace& space, Columns& columns,
                              std::int64_t effort) {
  return ArrayShrinking(std::move(rows), space, columns, effort).shrink();
}

}  // namespace gauntlet::covering
