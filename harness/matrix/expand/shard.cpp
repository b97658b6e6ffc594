#include "matrix/expand/shard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "model/input_error.hpp"
#include "model/text.hpp"

namespace gauntlet::matrix {

Shard parse_shard(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '/');
  const auto index = parse_number<int>(parts.front());
  const auto count = parse_number<int>(parts.back());
  if (parts.size() != 2 || !index || !count || *index < 1 || *index > *count) {
    throw InputError(fmt::format("'{}' is not a shard; write I/N with I from 1 to N, such as 2/4", text));
  }
  return {*index, *count};
}

// Cells are dealt like cards, suite by suite. Dealing in the order of the ids would give one shard all of
// `devices=8` whenever the last axis has as many values as there are shards; hashes have no such rhythm.
std::vector<bool> in_shard(const std::vector<std::string_view>& ids, Shard shard) {
  std::vector<std::tuple<std::string_view, std::uint64_t, std::string_view, std::size_t>> deck;
  deck.reserve(ids.size());
  for (const std::string_view id : ids)
    deck.emplace_back(id.substr(0, id.find('[')), stable_hash(id), id, deck.size());
  std::ranges::sort(deck);
  std::vector<bool> chosen(ids.size());
  for (std::size_t at = shard.index - 1; at < deck.size(); at += shard.count)
    chosen[std::get<3>(deck[at])] = true;
  return chosen;
}

}  // namespace gauntlet::matrix
