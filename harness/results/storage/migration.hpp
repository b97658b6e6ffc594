#pragma once

// Gauntlet 0.2.0 and earlier stored no `problems` and no `share_gpus`. They are worked out here, once, from
// the texts that those versions went by. They also listed a `cuda` as observed that they had not seen.

#include "results/run_record.hpp"

namespace gauntlet::results {

void migrate_settings(RunInfo& info);
void migrate_result(const RunInfo& info, CellResult& result);

}  // namespace gauntlet::results
