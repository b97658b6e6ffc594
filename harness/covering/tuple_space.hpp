#pragma once

#include <vector>

#include "covering/row.hpp"

namespace gauntlet::covering {

// Numbers the tuples that an array must cover. A group is a choice of `strength` columns, and a tuple is a
// value for each column of a group.
class TupleSpace {
 public:
  struct Setting {
    int column = 0;
    int value = 0;
  };

  TupleSpace(std::vector<int> sizes, int strength);

  int tuples() const { return starts_.back(); }
  int groups() const { return static_cast<int>(starts_.size()) - 1; }
  int groups_per_column() const { return static_cast<int>(links_.front().size()) / strength_; }
  int first_tuple(int group) const { return starts_[group]; }
  std::vector<Setting> settings(int tuple) const;

  // Calls visit(tuple) for each tuple of a complete row.
  void for_tuples_of(const Row& row, const auto& visit) const {
    const Factor* factor = factors_.data();
    for (int group = 0; group < groups(); ++group) {
      int tuple = starts_[group];
      for (int left = strength_; left > 0; --left, ++factor) tuple += row[factor->source] * factor->stride;
      visit(tuple);
    }
  }

  // Calls visit(base, stride) for each group of this column whose other columns are set. With value v in
  // the column, the row has the tuple base + v * stride.
  void for_groups_of(const Row& row, int column, const auto& visit) const {
    const std::vector<Factor>& links = links_[column];
    if (strength_ == 2) {  // the usual case, and much quicker without the inner loop
      for (std::size_t at = 0; at < links.size(); at += 2) {
        const int value = row[links[at + 1].source];
        if (value != unset) visit(links[at].source + value * links[at + 1].stride, links[at].stride);
      }
      return;
    }
    for (std::size_t at = 0; at < links.size(); at += strength_) {
      int base = links[at].source;
      bool is_set = true;
      for (int other = 1; other < strength_; ++other) {
        const int value = row[links[at + other].source];
        is_set &= value != unset;
        base += value * links[at + other].stride;
      }
      if (is_set) visit(base, links[at].stride);
    }
  }

 private:
  struct Factor {
    int source = 0;  // a column
    int stride = 0;
  };

  void add_groups(std::vector<int>& chosen);
  void add_group(const std::vector<int>& columns);

  std::vector<int> sizes_;
  int strength_;
  std::vector<int> starts_{0};
  std::vector<Factor> factors_;  // `strength` for each group

  // For each column, its groups once more, so that the search reads memory in order. Each starts with the
  // column's own factor, whose source is the group's first tuple.
  std::vector<std::vector<Factor>> links_;
};

}  // namespace gauntlet::covering
