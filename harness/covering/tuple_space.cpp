#include "covering/tuple_space.hpp"

#include <span>

namespace gauntlet::covering {

TupleSpace::TupleSpace(std::vector<int> sizes, int strength)
    : sizes_(std::move(sizes)), strength_(strength), links_(sizes_.size()) {
  std::vector<int> chosen;
  add_groups(chosen);
}

void TupleSpace::add_groups(std::vector<int>& chosen) {
  const auto missing = strength_ - std::ssize(chosen);
  if (missing == 0) return add_group(chosen);
  for (int column = chosen.empty() ? 0 : chosen.back() + 1; column + missing <= std::ssize(sizes_);
       ++column) {
    chosen.push_back(column);
    add_groups(chosen);
    chosen.pop_back();
  }
}

void TupleSpace::add_group(const std::vector<int>& columns) {
  int stride = 1;
  for (const int column : columns) {
    factors_.push_back({column, stride});
    stride *= sizes_[column];
  }
  const auto group = std::span(factors_).last(strength_);
  for (const Factor& own : group) {
    std::vector<Factor>& links = links_[own.source];
    links.push_back({starts_.back(), own.stride});
    for (const Factor& other : group) {
      if (&other != &own) links.push_back(other);
    }
  }
  starts_.push_back(starts_.back() + stride);
}

std::vector<TupleSpace::Setting> TupleSpace::settings(int tuple) const {
  const auto group = std::ranges::upper_bound(starts_, tuple) - starts_.begin() - 1;
  std::vector<Setting> found;
  found.reserve(strength_);
  for (const auto& [column, stride] : std::span(factors_).subspan(group * strength_, strength_))
    found.push_back({column, (tuple - starts_[group]) / stride % sizes_[column]});
  return found;
}

}  // namespace gauntlet::covering
