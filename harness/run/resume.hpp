#pragma once

#include <set>

#include "results/run_record.hpp"

namespace gauntlet {

// Takes an earlier run's results into the record of the run that goes on with it, so that only cells
// that are still `cancelled` are left to run. Throws InputError if they are results of something else.
void take_over(RunRecord earlier, RunRecord& record);

// For --rerun-failed: the cells that must pass before the earlier run's verdict is undone. Throws InputError
// if there are none, or if their passing under these gates would not undo it.
std::set<std::string> ids_to_rerun(const RunRecord& earlier, const std::map<std::string, std::string>& gates);

}  // namespace gauntlet
