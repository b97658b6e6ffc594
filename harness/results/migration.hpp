#pragma once

// Gauntlet 0.2.0 and earlier stored no `problems` and no `share_gpus`. They are worked out here, once, from
// the texts that those versions went by.

#include "results/run_record.hpp"

namespace gauntlet::results {

void migrate_settings(RunInfo& info);
void migrate_problems(const RunInfo& info, CellResult& result);

}  // namespace gauntlet::results
