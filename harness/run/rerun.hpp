#pragma once

#include <set>
#include <string>

#include "results/run_record.hpp"
#include "run/options.hpp"

namespace gauntlet {

// For --rerun-failed: the cells that must pass before the earlier run's verdict is undone. Throws InputError
// if there are none, or if their passing under these options would not undo it.
std::set<std::string> ids_to_rerun(const RunRecord& earlier, const RunOptions& options);

}  // namespace gauntlet
