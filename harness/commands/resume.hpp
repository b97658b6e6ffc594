#pragma once

#include <set>

#include "results/run_record.hpp"

namespace gauntlet::commands {

// Takes an earlier run's results into the record of the run that goes on with it, so that only cells
// that are still `cancelled` are left to run. Throws InputError if they are results of something else.
void take_over(results::RunRecord earlier, results::RunRecord& record);

}  // namespace gauntlet::commands
