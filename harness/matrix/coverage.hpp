#pragma once

#include <vector>

#include "model/condition.hpp"
#include "model/suite.hpp"

namespace gauntlet {

// What a covering array is to cover.
struct Coverage {
  int strength = 0;  // 0 for each suite's own `cover`

  // The part of the matrix where any of these holds, or all of it. An id stands for that very cell.
  std::vector<Condition> only{};

  bool share_gpus = false;  // which makes more cells feasible

  int strength_for(const Suite& suite) const { return strength > 0 ? strength : suite.cover; }
};

}  // namespace gauntlet
