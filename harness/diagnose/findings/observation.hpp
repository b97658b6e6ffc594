#pragma once

#include "model/cell.hpp"
#include "model/outcome.hpp"

namespace gauntlet {

struct Observation {
  const Cell* cell;
  const Outcome* outcome;
};

}  // namespace gauntlet
