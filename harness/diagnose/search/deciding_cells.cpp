#include "diagnose/search/deciding_cells.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <random>
#include <set>
#include <unordered_set>
#include <utility>

#include "model/text.hpp"

namespace gauntlet::diagnose {
namespace {

// A bit for each explanation of a finding.
using Explanations = std::uint64_t;

bool term_holds(const AxisTerm& term, const Axes& axes) {
  const Value* const value = find_value(axes, term.axis);
  return std::ranges::find(term.values, value == nullptr ? "" : display_text(*value)) != term.values.end();
}

bool when_holds(const When& when, const Axes& axes) {
  return std::ranges::all_of(when, [&](const AxisTerm& term) { return term_holds(term, axes); });
}

std::vector<When> explanations_of(const Finding& finding) {
  std::vector<When> all{finding.when};
  all.insert(all.end(), finding.alternatives.begin(), finding.alternatives.end());
  all.resize(std::min<std::size_t>(all.size(), 63));
  return all;
}

Explanations predicting_failure(const std::vector<When>& explanations, const Axes& axes) {
  Explanations bits = 0;
  for (std::size_t number = 0; number < explanations.size(); ++number) {
    if (when_holds(explanations[number], axes)) bits |= Explanations{1} << number;
  }
  return bits;
}

// A cell that a settled finding says will fail would tell nothing about another. But one test's failure does
// not hide the result of the next.
bool is_known_to_fail(const std::vector<Finding>& findings, const Finding& open, const Cell& cell) {
  return std::ranges::any_of(findings, [&](const Finding& finding) {
    if (!finding.tests.empty() && (!open.tests.empty() || !when_holds(finding.scope, cell.axes)))
      return false;
    return finding.suite == cell.suite && finding.alternatives.empty() && !finding.when.empty() &&
           when_holds(finding.when, cell.axes);
  });
}

// One candidate for each way of dividing the explanations. Choosing by hash varies the other axes.
std::map<Explanations, std::size_t> divisions(const Finding& finding, const std::vector<Finding>& findings,
                                              std::span<const Cell> candidates) {
  const std::vector<When> explanations = explanations_of(finding);
  std::map<Explanations, std::size_t> chosen;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    const Cell& cell = candidates[index];
    if (cell.suite != finding.suite || !when_holds(finding.scope, cell.axes) ||
        is_known_to_fail(findings, finding, cell))
      continue;
    std::size_t& best = chosen.try_emplace(predicting_failure(explanations, cell.axes), index).first->second;
    if (stable_hash(cell.id) < stable_hash(candidates[best].id)) best = index;
  }
  return chosen;
}

int pairs_told_apart(const std::vector<Explanations>& alike, Explanations failing) {
  int pairs = 0;
  for (const Explanations group : alike)
    pairs += std::popcount(group & failing) * std::popcount(group & ~failing);
  return pairs;
}

// Makes variants of the cells of a finding, the same ones each time.
class NeighbourMaker {
 public:
  NeighbourMaker(const Finding& finding, std::span<const Observation> observations)
      : random_(stable_hash(finding.text)), scope_(finding.scope) {
    const std::unordered_set<std::string_view> failed(finding.cell_ids.begin(), finding.cell_ids.end());
    std::unordered_set<std::string_view> seen;
    for (const auto& [cell, outcome] : observations) {
      if (cell->suite != finding.suite) continue;
      if (failed.contains(cell->id)) origins_.push_back(cell);
      for (const auto& entry : cell->axes) {
        if (seen.insert(entry->id_term).second) values_[entry->axis].push_back(entry);
      }
    }
  }

  bool has_origins() const { return !origins_.empty(); }

  // Each axis is changed with a chance of one in `steadiness`, to a value that keeps `kept` true.
  Axes make(const When& kept, std::uint64_t steadiness) {
    Axes axes = origins_[random_() % origins_.size()]->axes;
    for (auto& entry : axes) {
      const auto original = entry;
      const Axes& choices = values_.at(entry->axis);
      if (random_() % steadiness == 0) entry = choices[random_() % choices.size()];
      if (!when_holds(kept, axes) || !when_holds(scope_, axes)) entry = original;
    }
    return axes;
  }

 private:
  std::mt19937_64 random_;
  const When& scope_;
  std::vector<const Cell*> origins_;
  std::map<std::string, Axes> values_;
};

}  // namespace

std::vector<std::size_t> deciding_cells(const std::vector<Finding>& findings,
                                        std::span<const Cell> candidates) {
  std::set<std::size_t> chosen;
  for (const Finding& finding : findings) {
    if (finding.alternatives.empty()) continue;
    const std::map<Explanations, std::size_t> choices = divisions(finding, findings, candidates);
    const std::size_t count = explanations_of(finding).size();
    std::vector<Explanations> alike{(Explanations{1} << count) - 1};
    for (std::size_t halved = count; halved > 0 && !choices.empty(); halved /= 2) {
      const auto [failing, index] = *std::ranges::max_element(
          choices, {}, [&](const auto& one) { return pairs_told_apart(alike, one.first); });
      if (pairs_told_apart(alike, failing) == 0) break;
      chosen.insert(index);
      for (const Explanations group : std::exchange(alike, {})) {
        alike.insert(alike.end(), {group & failing, group & ~failing});
      }
    }
  }
  return {chosen.begin(), chosen.end()};
}

std::vector<Axes> neighbours_to_try(const Finding& finding, std::span<const Observation> observations) {
  constexpr std::size_t most_neighbours = 256;
  constexpr std::size_t attempts = 8 * most_neighbours;
  if (finding.alternatives.empty()) return {};
  NeighbourMaker maker(finding, observations);
  if (!maker.has_origins()) return {};
  std::unordered_set<std::string> known_ids;
  for (const Observation& observation : observations) known_ids.insert(observation.cell->id);
  const std::vector<When> explanations = explanations_of(finding);
  std::vector<Axes> neighbours;
  for (std::size_t attempt = 0; attempt < attempts && neighbours.size() < most_neighbours; ++attempt) {
    // Each explanation in turn is kept true, with many changes and with few.
    Axes axes =
        maker.make(explanations[attempt % explanations.size()], 1 + attempt / explanations.size() % 4);
    const bool divides =
        std::cmp_less(std::popcount(predicting_failure(explanations, axes)), explanations.size());
    if (divides && known_ids.insert(make_cell(finding.suite, axes).id).second)
      neighbours.push_back(std::move(axes));
  }
  return neighbours;
}

}  // namespace gauntlet::diagnose
