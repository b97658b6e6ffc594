#pragma once

#include <optional>

#include "schedule/plan.hpp"

namespace gauntlet {

// What stands in a job's way whichever nodes there are. The inventory matters only in that a real
// compiler's word beats the tables.
std::optional<Obstacle> obstacle_anywhere(const Job& job, const Inventory& inventory, bool share_gpus);

}  // namespace gauntlet
