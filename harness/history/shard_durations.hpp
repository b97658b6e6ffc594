#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "results/run_record.hpp"

namespace gauntlet::history {

// What --durations gives. All shards must work out the same from it on any machine, so times are whole
// milliseconds, the order of the runs does not matter, and the cache's durations have no part in it.
class ShardDurations {
 public:
  // Of a cell that is in several runs, the longest time counts.
  void add(std::span<const results::CellResult> cells);

  // Nothing for a cell that no run has tested. One that discovery multiplies gets the sum of what it became.
  std::vector<std::optional<std::uint64_t>> milliseconds_of(std::span<const Cell* const> cells) const;

  std::string digest() const;

 private:
  struct Known {
    Cell cell;
    std::uint64_t milliseconds = 0;
  };

  std::map<std::string, Known> known_;  // by id
};

}  // namespace gauntlet::history
