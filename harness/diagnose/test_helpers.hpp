#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "diagnose/findings/findings.hpp"
#include "model/text.hpp"

namespace gauntlet::test {

// So that a failure can be repeated.
inline std::mt19937 seeded(unsigned seed) {
  return std::mt19937(seed);
}

inline std::vector<Cell> product_of(const std::vector<AxisTerm>& axes, const std::string& suite = "s") {
  std::vector<Axes> rows{{}};
  for (const auto& [axis, values] : axes) {
    std::vector<Axes> longer;
    for (const std::string& value : values) {
      const auto entry = scalar_axis(axis, value);
      for (const Axes& row : rows) longer.emplace_back(row).push_back(entry);
    }
    rows = std::move(longer);
  }
  std::vector<Cell> cells;
  cells.reserve(rows.size());
  for (Axes& row : rows) cells.push_back(make_cell(suite, std::move(row)));
  return cells;
}

// Axes "a", "b", ... with these numbers of values "v0", "v1", ...
inline std::vector<AxisTerm> lettered_axes(const std::vector<int>& sizes) {
  std::vector<AxisTerm> axes;
  for (const int size : sizes) {
    AxisTerm& axis = axes.emplace_back(AxisTerm{std::string(1, static_cast<char>('a' + axes.size()))});
    for (int value = 0; value < size; ++value) axis.values.push_back(fmt::format("v{}", value));
  }
  return axes;
}

// Terms on this many of the axes, each with some but not all of its values.
inline When random_when(const std::vector<AxisTerm>& axes, std::size_t terms, std::mt19937& random) {
  When when;
  std::ranges::sample(axes, std::back_inserter(when), static_cast<int>(terms), random);
  for (AxisTerm& term : when) {
    std::ranges::shuffle(term.values, random);
    term.values.resize(1 + random() % (term.values.size() - 1));
    std::ranges::sort(term.values);
  }
  return when;
}

inline bool meets(const Cell& cell, const When& when) {
  return std::ranges::all_of(when, [&](const AxisTerm& term) {
    return std::ranges::count(term.values, find_value(cell.axes, term.axis)->text) > 0;
  });
}

inline std::string spelled(const When& when) {
  std::vector<std::string> terms;
  for (const auto& [axis, values] : when) terms.push_back(axis + "=" + join(values, "|"));
  return join(terms, ",");
}

inline std::vector<std::string> whens_of(const std::vector<Finding>& findings) {
  std::vector<std::string> whens;
  whens.reserve(findings.size());
  for (const Finding& finding : findings) whens.push_back(spelled(finding.when));
  return whens;
}

inline Outcome failure(Cause cause = Cause::crash, std::string evidence = "it broke") {
  return {.status = Status::failed, .cause = cause, .evidence = std::move(evidence)};
}

inline Outcome fails_if(bool condition) {
  return condition ? failure() : Outcome{.status = Status::passed};
}

// Cells with their outcomes.
class Results {
 public:
  using Judge = std::function<Outcome(const Cell&)>;

  Results(const std::vector<Cell>& cells, Judge judge) : judge_(std::move(judge)) {
    for (const Cell& cell : cells) run(cell);
  }

  void run(const Cell& cell) {
    observations.push_back({&cells_.emplace_back(cell), &outcomes_.emplace_back(judge_(cell))});
  }

  std::vector<Finding> findings() const { return diagnose::find_explanations(observations); }

  std::vector<diagnose::Observation> observations;

 private:
  Judge judge_;
  std::deque<Cell> cells_;
  std::deque<Outcome> outcomes_;
};

}  // namespace gauntlet::test
