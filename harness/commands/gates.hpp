#pragma once

#include "commands/options.hpp"
#include "results/run_record.hpp"

namespace gauntlet::commands {

results::Gates gates_of(const RunOptions& options);

// Throws InputError where a second run could pass what the earlier run's gates would have failed.
void check_gates_kept(const results::RunInfo& earlier, const results::Gates& gates);

}  // namespace gauntlet::commands
