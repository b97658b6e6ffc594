#pragma once

// --resume and --rerun-failed, whose exit 0 stands for an earlier run too. Everything here throws InputError.

#include <set>
#include <string>
#include <unordered_map>

#include "model/tests/test_memory.hpp"
#include "results/run_record.hpp"

namespace gauntlet::history {

enum class SecondRun { resume, rerun };

// Refuses a second run that could pass what the earlier one would have failed.
void check_second_run(SecondRun kind, const results::RunRecord& earlier, const results::RunRecord& now);

// Takes an earlier run's results into the record of the run that goes on with it, so that only cells that
// are still due are left to run.
void take_over(results::RunRecord earlier, results::RunRecord& record);

// Whether the cell is still to be run. One with `tests` may have failed some, and still lack the results of
// others.
bool is_due(const results::CellResult& result);

// For a cell with `tests` that is about to run: what a run that it resumes, or makes up for, has left to it.
TestSelection tests_still_due(const results::CellResult& result);

// The cells that must pass before the earlier run's verdict is undone.
std::set<std::string> ids_to_rerun(const results::RunRecord& earlier);

using EarlierFailures = std::unordered_map<std::string, Outcome>;  // by the cell's id

// For the record of a rerun, whose cells are those.
EarlierFailures prepare_rerun(results::RunRecord earlier, results::RunRecord& record);

}  // namespace gauntlet::history
