#include "matrix/expand/shard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <queue>
#include <tuple>

#include "model/input_error.hpp"
#include "model/text.hpp"

namespace gauntlet::matrix {
namespace {

std::string_view suite_in_id(std::string_view id) {
  return id.substr(0, id.find('['));
}

// At least 1 each, so that cells that take no time are spread too.
std::vector<std::int64_t> shard_weights(const std::vector<std::string_view>& ids,
                                        std::span<const std::optional<std::uint64_t>> milliseconds) {
  struct Sum {
    std::uint64_t total = 0;
    std::uint64_t cells = 0;
  };
  Sum all;
  std::map<std::string_view, Sum> suites;
  for (std::size_t at = 0; at < milliseconds.size(); ++at) {
    if (!milliseconds[at]) continue;
    for (Sum* sum : {&all, &suites[suite_in_id(ids[at])]})
      *sum = {sum->total + *milliseconds[at], sum->cells + 1};
  }
  std::vector<std::int64_t> weights(ids.size(), 1);
  for (std::size_t at = 0; all.cells > 0 && at < ids.size(); ++at) {
    const auto suite = suites.find(suite_in_id(ids[at]));
    const Sum& sum = suite != suites.end() ? suite->second : all;
    weights[at] = static_cast<std::int64_t>(
        std::max<std::uint64_t>(1, milliseconds[at].value_or(sum.total / sum.cells)));
  }
  return weights;
}

}  // namespace

Shard parse_shard(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '/');
  const auto index = parse_number<int>(parts.front());
  const auto count = parse_number<int>(parts.back());
  if (parts.size() != 2 || !index || !count || *index < 1 || *index > *count) {
    throw InputError(fmt::format("'{}' is not a shard; write I/N with I from 1 to N, such as 2/4", text));
  }
  return {*index, *count};
}

// The longest cell that is left goes to the shard with the least so far. Equal ones go round, suite by suite.
// The order of the ids would give one shard all of `devices=8` whenever the last axis has as many values as
// there are shards, so they go by their hashes.
std::vector<bool> in_shard(const std::vector<std::string_view>& ids, Shard shard,
                           std::span<const std::optional<std::uint64_t>> milliseconds) {
  const std::vector<std::int64_t> weights = shard_weights(ids, milliseconds);
  std::vector<std::tuple<std::int64_t, std::string_view, std::uint64_t, std::string_view, std::size_t>> order;
  order.reserve(ids.size());
  for (std::size_t at = 0; at < ids.size(); ++at)
    order.emplace_back(-weights[at], suite_in_id(ids[at]), stable_hash(ids[at]), ids[at], at);
  std::ranges::sort(order);

  using Load = std::pair<std::int64_t, int>;  // and the shard's index
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (int index = 1; index <= std::min<std::ptrdiff_t>(shard.count, std::ssize(ids)); ++index)
    loads.emplace(0, index);
  std::vector<bool> chosen(ids.size());
  for (const auto& entry : order) {
    const std::size_t at = std::get<4>(entry);
    const auto [load, index] = loads.top();
    loads.pop();
    loads.emplace(load + weights[at], index);
    chosen[at] = index == shard.index;
  }
  return chosen;
}

}  // namespace gauntlet::matrix
