#include "diagnose/findings/place_index.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "diagnose/findings/separation.hpp"

namespace gauntlet::diagnose {
namespace {

constexpr std::size_t least_failures_on_a_place = 3;
constexpr std::size_t most_blamed_places = 8;
constexpr double chance_of_false_blame = 0.01;

std::size_t count_among(const std::vector<std::size_t>& rows, const RowSet& set) {
  return std::ranges::count_if(rows, [&](std::size_t row) { return set.has(row); });
}

}  // namespace

PlaceIndex::PlaceIndex(const ResultTable& table) : table_(table) {
  constexpr int whole_node = -1;
  std::map<std::string_view, std::map<int, std::vector<std::size_t>>> rows_by_place;
  for (std::size_t row = 0; row < table.rows().size(); ++row) {
    for (const Place& place : table.rows()[row].outcome->places) {
      auto& on_node = rows_by_place[place.node];
      const auto add_to = [row](std::vector<std::size_t>& rows) {
        if (rows.empty() || rows.back() != row) rows.push_back(row);  // ranks may share a GPU
      };
      add_to(on_node[whole_node]);
      for (const int gpu : place.gpus) add_to(on_node[gpu]);
    }
  }
  node_count_ = rows_by_place.size();
  for (auto& [node, on_node] : rows_by_place) {
    for (auto& [gpu, rows] : on_node) {
      const bool is_gpu = gpu != whole_node;
      places_.push_back(
          {is_gpu ? fmt::format("{} GPU {}", node, gpu) : std::string(node), is_gpu, std::move(rows)});
    }
  }
}

RowSet PlaceIndex::rows_on(const Entry& place) const {
  RowSet rows(table_.rows().size());
  for (const std::size_t row : place.rows) rows.insert(row);
  return rows;
}

const PlaceIndex::Entry* PlaceIndex::worst_place(const RowSet& failures, const RowSet& passes) const {
  const std::size_t all_failed = failures.count();
  const std::size_t all_passed = passes.count();
  const Entry* worst = nullptr;
  double least_chance = 0;
  for (const Entry& place : places_) {
    const std::size_t failed = count_among(place.rows, failures);
    if (failed < least_failures_on_a_place) continue;
    const std::size_t passed = count_among(place.rows, passes);
    const std::size_t elsewhere = all_failed + all_passed - failed - passed;
    const bool fails_twice_as_often = failed * elsewhere >= 2 * (all_failed - failed) * (failed + passed);
    // The logarithm of the chance of this split, were cells dealt out at random.
    const double chance = log_binomial(all_failed, failed) + log_binomial(all_passed, passed) -
                          log_binomial(all_failed + all_passed, failed + passed);
    const auto rivals = static_cast<double>(place.is_gpu ? places_.size() : node_count_);
    if (!fails_twice_as_often || chance >= std::min(least_chance, std::log(chance_of_false_blame / rivals)))
      continue;
    least_chance = chance;
    worst = &place;
  }
  return worst;
}

std::optional<PlaceIndex::Blame> PlaceIndex::blame(const RowSet& failures) const {
  Blame blame{{}, RowSet(table_.rows().size())};
  while (blame.places.size() < most_blamed_places) {
    const RowSet left = failures - blame.rows;
    const RowSet passes = table_.passed() - blame.rows;
    const Entry* const suspect = worst_place(left, passes);
    if (suspect == nullptr) break;
    // Only large cells use the last GPU, so a place must also stand out among cells like those that failed.
    const RowSet alike = table_.rows_in(common_ground(table_, left & rows_on(*suspect), left | passes));
    const Entry* const place = worst_place(left & alike, passes & alike);
    if (place == nullptr) break;
    blame.rows |= rows_on(*place);
    for (const Entry& other : places_) {
      // GPUs that were only ever used together can't be told apart.
      if (other.is_gpu == place->is_gpu && other.rows == place->rows) blame.places.push_back(other.name);
    }
  }
  return blame.places.empty() ? std::nullopt : std::optional(std::move(blame));
}

std::string PlaceIndex::node_with_only(const RowSet& failures) const {
  const std::size_t count = failures.count();
  if (count < least_failures_on_a_place) return {};
  const auto found = std::ranges::find_if(places_, [&](const Entry& place) {
    return !place.is_gpu && count_among(place.rows, failures) == count &&
           count_among(place.rows, table_.passed()) == 0;
  });
  return found == places_.end() ? "" : found->name;
}

}  // namespace gauntlet::diagnose
