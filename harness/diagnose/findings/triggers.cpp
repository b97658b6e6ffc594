#include "diagnose/findings/triggers.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "diagnose/findings/separation.hpp"

namespace gauntlet::diagnose {
namespace {

constexpr std::size_t most_triggers = 16;

// A small matrix has too few cells to prove anything, so a short description is taken on trust.
constexpr std::size_t most_unproven_complexity = 64;

// With every further value that brings in failures and no pass.
Region widened(const ResultTable& table, Region region, const RowSet& failures) {
  for (std::size_t index = 0; index < region.size(); ++index) {
    const RowSet in_reach = table.rows_in(without_term(region, index));
    ColumnTerm& term = region[index];
    term.values = values_except(table.values_in(term.column, in_reach & failures),
                                table.values_in(term.column, in_reach & table.passed()));
  }
  return region;
}

// The regions to start from: one around all the rows, and some single rows from all over them.
std::vector<Region> seed_regions(const ResultTable& table, const RowSet& rows) {
  constexpr std::size_t most_seeds = 5;
  const std::vector<std::size_t> listed = rows.rows();
  const std::size_t count = std::min(most_seeds, listed.size());
  std::vector<Region> seeds{table.region_around(rows)};
  for (std::size_t number = 0; number < count; ++number) {
    RowSet one(table.rows().size());
    one.insert(listed[number * listed.size() / count]);
    seeds.push_back(table.region_around(one));
  }
  return seeds;
}

// The one that explains the most of what is left for its complexity.
std::optional<Region> best_region(const ResultTable& table, const RowSet& failures, const RowSet& left) {
  const std::size_t parts_per_seed = table.rows().size() > 5'000 ? 3 : 24;
  std::optional<Region> best;
  double best_worth = 0;
  for (const Region& seed : seed_regions(table, left)) {
    std::vector<Region> parts = separating_parts(table, seed);
    parts.resize(std::min(parts.size(), parts_per_seed));
    for (Region& part : parts) {
      Region region = widened(table, std::move(part), failures);
      const double worth = static_cast<double>((table.rows_in(region) & left).count()) /
                           static_cast<double>(complexity(table, region) + 1);
      if (worth <= best_worth) continue;
      best_worth = worth;
      best = std::move(region);
    }
  }
  return best;
}

// Whether failures that fell at random would hardly fill any region like it.
Trigger judged(const ResultTable& table, Region region, const RowSet& failures, const RowSet& left) {
  constexpr double margin = 5;
  const RowSet inside = table.rows_in(region);
  const double failure_rate =
      static_cast<double>(left.count()) / static_cast<double>((left | table.passed()).count());
  double surprise = -static_cast<double>((inside & left).count()) * std::log(failure_rate);
  for (const ColumnTerm& term : region) surprise -= log_choices(table, term);
  return {std::move(region), inside & failures, surprise > margin};
}

// Takes from each trigger the values that only others need, and drops it if that is all of them.
void trim_overlaps(const ResultTable& table, std::vector<Trigger>& triggers) {
  std::ranges::stable_sort(triggers, {}, [&](const Trigger& one) { return complexity(table, one.region); });
  for (std::size_t index = triggers.size(); index-- > 0;) {
    const RowSet own = own_failures(triggers, index);
    if (own.empty()) {
      triggers.erase(triggers.begin() + static_cast<std::ptrdiff_t>(index));
      continue;
    }
    for (ColumnTerm& term : triggers[index].region) term.values = table.values_in(term.column, own);
    triggers[index].failures &= table.rows_in(triggers[index].region);
  }
}

}  // namespace

RowSet own_failures(const std::vector<Trigger>& triggers, std::size_t index) {
  RowSet own = triggers[index].failures;
  for (std::size_t other = 0; other < triggers.size(); ++other) {
    if (other != index) own -= triggers[other].failures;
  }
  return own;
}

std::vector<Trigger> find_triggers(const ResultTable& table, const RowSet& failures) {
  std::vector<Trigger> triggers;
  RowSet left = failures;
  std::size_t unproven = 0;
  while (!left.empty() && triggers.size() < most_triggers && unproven <= most_unproven_complexity) {
    std::optional<Region> region = best_region(table, failures, left);
    if (!region) break;
    const Trigger& trigger = triggers.emplace_back(judged(table, std::move(*region), failures, left));
    if (!trigger.is_beyond_chance) unproven += complexity(table, trigger.region);
    left -= trigger.failures;
  }
  const bool is_scattered = !left.empty() || unproven > most_unproven_complexity;
  if (is_scattered) std::erase_if(triggers, [](const Trigger& one) { return !one.is_beyond_chance; });
  trim_overlaps(table, triggers);
  if (triggers.size() == 1 && !is_scattered) return triggers;

  // In a sample, the best first step may lead past one region that explains everything.
  const std::vector<Region> whole = separating_parts(table, table.region_around(failures));
  std::size_t to_beat = is_scattered ? most_unproven_complexity : 0;
  for (const Trigger& trigger : triggers) to_beat += complexity(table, trigger.region);
  if (whole.empty() || complexity(table, whole.front()) > to_beat) return triggers;
  return {judged(table, whole.front(), failures, failures)};
}

}  // namespace gauntlet::diagnose
