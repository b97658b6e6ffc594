#pragma once

#include "model/cell.hpp"
#include "model/outcome.hpp"

namespace gauntlet::diagnose {

struct Observation {
  const Cell* cell;
  const Outcome* outcome;
};

}  // namespace gauntlet::diagnose
