#pragma once

#include <string>
#include <vector>

#include "model/inventory.hpp"
#include "model/job.hpp"

namespace gauntlet::schedule {

struct Unit {
  std::string name;
  std::vector<Pin> pins;
  std::string problem{};  // of "node-3/unusable", which stands for the GPUs there that cannot be listed
};

// "node-3/gpu5", "node-3/gpu2+gpu5", "node-3" or "node-3+node-7".
std::string unit_name(const std::vector<Pin>& pins, const Inventory& inventory);

// No job of a suite with this `each` has more units. It is quick however many that is.
double most_units(Each each, const Inventory& inventory);

// The GPUs, pairs, nodes or pairs of nodes that the job's `each` and its axes name. Pairs come in rounds,
// in each of which no two have a member in common: n - 1 rounds for an even n.
std::vector<Unit> units_for(const Job& job, const Inventory& inventory);

}  // namespace gauntlet::schedule
