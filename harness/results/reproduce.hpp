#pragma once

#include "results/run_record.hpp"

namespace gauntlet::results {

// The command that runs a cell again: its start, the cell's id, and its end, which names the failed tests
// where they are few and the suite can select them.
std::string reproduce_start(const RunInfo& info, const CellResult& result);
std::string reproduce_end(const CellResult& result);
std::string reproduce_command(const RunInfo& info, const CellResult& result);

// The same for these tests of the cell.
std::string reproduce_command(const RunInfo& info, const CellResult& result,
                              const std::vector<std::string>& tests);

}  // namespace gauntlet::results
