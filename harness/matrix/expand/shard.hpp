#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace gauntlet::matrix {

struct Shard {
  int index = 1;  // from 1
  int count = 1;
};

// "I/N". Throws InputError.
Shard parse_shard(std::string_view text);

// Whether each of these distinct cell ids is the shard's. Every id is in exactly one shard, whatever their
// order, and the shards' sizes differ by at most 1, both in all and within each suite.
//
// With an entry in `milliseconds` for each id, it is the shards' times that differ by at most one cell's. A
// cell without a time counts as the mean of its suite, or else of all.
std::vector<bool> in_shard(const std::vector<std::string_view>& ids, Shard shard,
                           std::span<const std::optional<std::uint64_t>> milliseconds = {});

}  // namespace gauntlet::matrix
