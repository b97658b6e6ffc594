#pragma once

#include "results/run_record.hpp"

namespace gauntlet {

// Findings are derived from the results, and never stored in the journal.
void add_findings(RunRecord& record);

}  // namespace gauntlet
