#pragma once

#include "results/run_record.hpp"
#include "run/options.hpp"

namespace gauntlet {

Gates gates_of(const RunOptions& options);

// Throws InputError where a second run could pass what the earlier run's gates would have failed.
void check_gates_kept(const RunInfo& earlier, const Gates& gates);

}  // namespace gauntlet
