#pragma once

#include <vector>

#include "diagnose/findings/result_table.hpp"

namespace gauntlet::diagnose {

// A region with failures in it and no cell that passed.
struct Trigger {
  Region region;
  RowSet failures;
  bool is_beyond_chance = false;
};

// A few simple triggers that together hold these failures; of scattered ones, only those beyond chance.
std::vector<Trigger> find_triggers(const ResultTable& table, const RowSet& failures);

// The failures of one trigger that no other holds.
RowSet own_failures(const std::vector<Trigger>& triggers, std::size_t index);

// Other regions that fit the results as well as this one does.
std::vector<Region> rival_regions(const ResultTable& table, const Region& region, const RowSet& failures);

}  // namespace gauntlet::diagnose
