#include "history/shard_durations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "model/text.hpp"

namespace gauntlet::history {
namespace {

using AxisNames = std::set<std::string>;

// Those whose values in results may differ from the matrix's. It goes by the text, as `expand` must.
AxisNames discovered_axes(const Cell& cell) {
  AxisNames names{unit_axis};
  for (const auto& axis : cell.axes) {
    const std::string term = lower_case(axis->id_term);
    if (term.find("=installed") != std::string::npos || term.find("=present") != std::string::npos)
      names.insert(axis->axis);
  }
  return names;
}

std::string id_without(const AxisNames& names, const Cell& cell) {
  Axes axes = cell.axes;
  const auto dropped = std::erase_if(axes, [&](const auto& axis) { return names.contains(axis->axis); });
  return dropped == 0 ? cell.id : make_cell(cell.suite, std::move(axes)).id;
}

}  // namespace

void ShardDurations::add(std::span<const results::CellResult> cells) {
  constexpr double most_seconds = 1e8;  // so that no sum overflows, whatever a file says
  for (const results::CellResult& result : cells) {
    const Outcome& outcome = result.outcome;
    if (!was_tested(outcome.status) && outcome.status != Status::unsupported) continue;
    const double seconds = outcome.attempts.empty() ? outcome.seconds : outcome.attempts.front().seconds;
    const auto milliseconds =
        static_cast<std::uint64_t>(std::llround(std::clamp(seconds, 0.0, most_seconds) * 1e3));
    Known& known = known_.try_emplace(result.cell.id, Known{result.cell}).first->second;
    known.milliseconds = std::max(known.milliseconds, milliseconds);
  }
}

std::vector<std::optional<std::uint64_t>> ShardDurations::milliseconds_of(
    std::span<const Cell* const> cells) const {
  std::vector<std::optional<std::uint64_t>> found(cells.size());
  if (known_.empty()) return found;
  std::map<AxisNames, std::map<std::string, std::uint64_t>> sums_without;
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (const auto same = known_.find(cells[at]->id); same != known_.end()) {
      found[at] = same->second.milliseconds;
      continue;
    }
    const auto [entry, is_new] = sums_without.try_emplace(discovered_axes(*cells[at]));
    auto& [names, sums] = *entry;
    if (is_new) {
      for (const auto& [id, known] : known_) sums[id_without(names, known.cell)] += known.milliseconds;
    }
    if (const auto sum = sums.find(id_without(names, *cells[at])); sum != sums.end()) found[at] = sum->second;
  }
  return found;
}

std::string ShardDurations::digest() const {
  std::string text;
  for (const auto& [id, known] : known_)
    fmt::format_to(std::back_inserter(text), "{} {}\n", id, known.milliseconds);
  return hex_digest(text);
}

}  // namespace gauntlet::history
